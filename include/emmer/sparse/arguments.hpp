#pragma once

// The kinds of matrix that the sparse functions take and give.

#include <limits>
#include <type_traits>
#include <utility>

#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/snapshot.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Matrix>
inline constexpr bool is_transposed_csr = false;
template <AnyCsr Matrix>
inline constexpr bool is_transposed_csr<Transposed<Matrix>> = true;

/// A CSR matrix, transposed or not.
template <class Matrix>
concept CsrArgument = AnyCsr<Matrix> || is_transposed_csr<Matrix>;

template <CsrArgument Matrix>
auto stored(Matrix const& matrix) {
  if constexpr (is_transposed_csr<Matrix>) {
    return as_csr(matrix.matrix);
  } else {
    return as_csr(matrix);
  }
}

template <AnySnapshot Matrix>
Matrix const& stored(Matrix const& matrix) {
  return matrix;
}

/// The CsrMatrix or the snapshot behind an argument.
template <class Matrix>
using StoredMatrix = std::remove_cvref_t<decltype(sparse::stored(std::declval<Matrix const&>()))>;

template <CsrArgument Matrix>
Operation operation_of(Matrix const& matrix) {
  if constexpr (is_transposed_csr<Matrix>) {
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
concept SparseMatrix = CsrArgument<Matrix> || AnySnapshot<Matrix>;

/// A `Format` with the types of `Matrix`, in the memory of `On`.
template <template <class, class, class, class> class Format, class On, class Matrix,
          class Csr = StoredMatrix<Matrix>>
using Converted =
    Format<std::remove_const_t<typename Csr::value_type>, typename SpaceOf<On>::memory_space,
           typename Csr::ordinal_type, typename Csr::offset_type>;

}  // namespace emmer::detail::inline EMMER_ISA::sparse
