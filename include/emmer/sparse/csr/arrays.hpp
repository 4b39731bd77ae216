#pragma once

// From a CsrMatrix, or a matrix of Kokkos Kernels, to what kernels see.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "emmer/core/complex.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sparse/csr/matrix.hpp"

// What a kernel says of a matrix that it cannot follow. Device code can only join literals.
#define EMMER_BAD_OFFSETS \
  "the row offsets must rise from 0 to the number of entries, as in emmer::validate"
#define EMMER_BAD_COLUMN \
  "a column is outside the matrix; they count from 0, and emmer::validate names it"

namespace emmer::detail::formats {

/// What kernels see of a CsrMatrix.
template <class EntryType, class OrdinalType, class OffsetType>
struct CsrArrays {
  using Entry = EntryType;
  using Ordinal = OrdinalType;
  using Offset = OffsetType;
  using Unsigned = std::make_unsigned_t<Ordinal>;
  static constexpr auto greatest_ordinal =
      static_cast<std::uint64_t>(std::numeric_limits<Ordinal>::max());

  Index rows;
  Index cols;
  Index nnz;
  Strided<Offset const> offsets;
  Strided<Ordinal const> columns;
  Strided<Entry const> values;
  Index const* row_numbers = nullptr;  ///< Where these are only some rows of a matrix, which.
  char const* unchecked_in = nullptr;  ///< The function to name if a user's index is bad.

  KOKKOS_FORCEINLINE_FUNCTION Index start(Index i) const { return static_cast<Index>(offsets[i]); }
  KOKKOS_FORCEINLINE_FUNCTION Range row(Index i) const { return {start(i), start(i + 1)}; }
  KOKKOS_FORCEINLINE_FUNCTION Index length(Index i) const { return start(i + 1) - start(i); }
  KOKKOS_FORCEINLINE_FUNCTION Index column(Index entry) const {
    return static_cast<Index>(columns[entry]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Index row_number(Index i) const {
    return row_numbers == nullptr ? i : row_numbers[i];
  }

  KOKKOS_FUNCTION Index row_of(Index entry) const {
    return first_where({0, rows}, [&](Index i) { return start(i + 1) > entry; });
  }

  KOKKOS_FUNCTION bool is_contiguous() const { return columns.stride == 1 && values.stride == 1; }

  KOKKOS_FUNCTION bool spans_all_entries() const { return start(0) == 0 && start(rows) == nnz; }

  /// Where this holds for each row, the offsets are right.
  KOKKOS_FUNCTION bool has_valid_row(Index i) const {
    return lies_within(row(i), nnz) && (i > 0 || spans_all_entries());
  }

  /// There must be one. A negative column, taken as Unsigned, is past it.
  KOKKOS_FORCEINLINE_FUNCTION Unsigned last_column() const {
    return static_cast<Unsigned>(lesser<std::uint64_t>(cols - 1, greatest_ordinal));
  }
};

}  // namespace emmer::detail::formats

namespace emmer::detail::inline EMMER_ISA::sparse {

using namespace formats;

/// None, for a matrix of no rows that has none.
template <class Matrix>
KOKKOS_FUNCTION Strided<typename Matrix::offset_type const> offsets_of(Matrix const& matrix) {
  if (matrix.row_offsets().size() == 0) return {};
  return strided(matrix.row_offsets());
}

template <class Value, class Memory, class Ordinal, class Offset>
KOKKOS_FUNCTION CsrArrays<ScalarOf<Value>, Ordinal, Offset> arrays_of(
    CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  return {matrix.rows(),
          matrix.cols(),
          matrix.nnz(),
          offsets_of(matrix),
          strided(matrix.columns()),
          {as_scalars(matrix.values().data()), strided(matrix.values()).stride}};
}

template <class Value, class Memory, class Ordinal, class Offset>
KOKKOS_FUNCTION CsrMatrix<Value, Memory, Ordinal, Offset> const& as_csr(
    CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  return matrix;
}

/// A CrsMatrix or BsrMatrix of Kokkos Kernels, known by its members so that it need not be there.
template <class Matrix>
concept KokkosKernelsMatrix = requires(Matrix const& matrix) {
  matrix.numRows();
  matrix.numCols();
  matrix.graph.row_map;
  matrix.graph.entries;
  matrix.values;
};

template <class Matrix>
concept HasBlocks = requires(Matrix const& matrix) { matrix.blockDim(); };

template <KokkosKernelsMatrix Matrix>
  requires(!HasBlocks<Matrix>)
KOKKOS_FUNCTION
    CsrMatrix<typename Matrix::value_type, typename Matrix::memory_space,
              typename Matrix::non_const_ordinal_type, typename Matrix::non_const_size_type>
    as_csr(Matrix const& matrix) {
  return {matrix.numRows(), matrix.numCols(), matrix.graph.row_map, matrix.graph.entries,
          matrix.values};
}

/// A CsrMatrix or a KokkosSparse::CrsMatrix.
template <class Matrix>
concept AnyCsr = requires(Matrix const& matrix) { sparse::as_csr(matrix); };

}  // namespace emmer::detail::inline EMMER_ISA::sparse
