#pragma once

// The kinds of matrix that the sparse functions take and give.

#include <limits>
#include <type_traits>
#include <utility>

#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/sparse/bsr/arrays.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/snapshot.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// A matrix that shares the user's Views, as a snapshot does not.
template <class Matrix>
concept CsrOrBsr = AnyCsr<Matrix> || AnyBsr<Matrix>;

template <class Matrix>
inline constexpr bool is_transposed = false;
template <CsrOrBsr Matrix>
inline constexpr bool is_transposed<Transposed<Matrix>> = true;

/// One of those, transposed or not.
template <class Matrix>
concept MatrixArgument = CsrOrBsr<Matrix> || is_transposed<Matrix>;

template <MatrixArgument Matrix>
auto stored(Matrix const& matrix) {
  if constexpr (is_transposed<Matrix>) {
    return stored(matrix.matrix);
  } else if constexpr (AnyBsr<Matrix>) {
    return as_bsr(matrix);
  } else {
    return as_csr(matrix);
  }
}

template <AnySnapshot Matrix>
Matrix const& stored(Matrix const& matrix) {
  return matrix;
}

/// The CsrMatrix, the BsrMatrix or the snapshot behind an argument.
template <class Matrix>
using StoredMatrix = std::remove_cvref_t<decltype(sparse::stored(std::declval<Matrix const&>()))>;

template <MatrixArgument Matrix>
Operation operation_of(Matrix const& matrix) {
  if constexpr (is_transposed<Matrix>) {
    return matrix.conjugated ? Operation::conjugate_transposed : Operation::transposed;
  } else {
    return Operation::plain;
  }
}

template <class Entry, class Ordinal, class Offset>
void require_transposable(char const* function, CsrArrays<Entry, Ordinal, Offset> const& csr) {
  require(
      std::cmp_less_equal(csr.rows - 1, std::numeric_limits<Ordinal>::max()), function, "the ",
      csr.rows,
      " rows become the columns of the transposed matrix, and are too many for the columns' type");
}

template <class Matrix>
concept SparseMatrix = MatrixArgument<Matrix> || AnySnapshot<Matrix>;

/// A `Format` with the types of `Matrix`, in the memory of `On`.
template <template <class, class, class, class> class Format, class On, class Matrix,
          class Source = StoredMatrix<Matrix>>
using Converted =
    Format<std::remove_const_t<typename Source::value_type>, typename SpaceOf<On>::memory_space,
           typename Source::ordinal_type, typename Source::offset_type>;

}  // namespace emmer::detail::inline EMMER_ISA::sparse
