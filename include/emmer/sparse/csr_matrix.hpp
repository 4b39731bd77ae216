#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"

namespace emmer {

/// A sparse matrix in compressed rows, with indices from 0. It shares its Views, and so do its
/// copies. A row's columns may come in any order, and repeated ones add up.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class CsrMatrix {
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::LayoutStride, MemorySpace>;

 public:
  using value_type = Value;
  using memory_space = MemorySpace;
  using ordinal_type = Ordinal;
  using offset_type = Offset;

  CsrMatrix() = default;

  /// Row i has the entries from row_offsets(i) up to row_offsets(i + 1). Only extents are checked
  /// here; `validate` checks the offsets and columns.
  template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
  CsrMatrix(std::int64_t rows, std::int64_t cols, Offsets const& row_offsets,
            Columns const& columns, Values const& values)
      : rows_(rows), cols_(cols) {
    using namespace detail;
    static_assert(rank_of<Offsets> == 1 && rank_of<Columns> == 1 && rank_of<Values> == 1,
                  "emmer: a CsrMatrix's offsets, columns and values must have rank 1.");
    static_assert(
        Kokkos::SpaceAccessibility<MemorySpace, typename Offsets::memory_space>::assignable &&
            Kokkos::SpaceAccessibility<MemorySpace, typename Columns::memory_space>::assignable &&
            Kokkos::SpaceAccessibility<MemorySpace, typename Values::memory_space>::assignable,
        "emmer: a CsrMatrix's offsets, columns and values must be in its memory space.");
    require(rows >= 0 && cols >= 0, "CsrMatrix", "the size ", rows, " x ", cols, " is negative");
    require(extent_of(row_offsets) - 1 == rows || (rows == 0 && row_offsets.size() == 0),
            "CsrMatrix", rows, " rows need one offset more than that, but there are ",
            extent_of(row_offsets));
    require(extent_of(columns) == extent_of(values), "CsrMatrix", "there are ", extent_of(columns),
            " columns but ", extent_of(values), " values");
    require(std::cmp_less_equal(extent_of(values), std::numeric_limits<Offset>::max()), "CsrMatrix",
            extent_of(values), " entries are too many for the offsets' type");
    row_offsets_ = row_offsets;
    columns_ = columns;
    values_ = values;
  }

  KOKKOS_FUNCTION std::int64_t rows() const { return rows_; }
  KOKKOS_FUNCTION std::int64_t cols() const { return cols_; }
  KOKKOS_FUNCTION std::int64_t nnz() const { return static_cast<std::int64_t>(values_.extent(0)); }

  KOKKOS_FUNCTION Array<Offset const> const& row_offsets() const { return row_offsets_; }
  KOKKOS_FUNCTION Array<Ordinal const> const& columns() const { return columns_; }
  KOKKOS_FUNCTION Array<Value> const& values() const { return values_; }

 private:
  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
  Array<Offset const> row_offsets_;
  Array<Ordinal const> columns_;
  Array<Value> values_;
};

template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
CsrMatrix(std::int64_t, std::int64_t, Offsets, Columns, Values)
    -> CsrMatrix<typename Values::value_type, typename Values::memory_space,
                 detail::ElementOf<Columns>, detail::ElementOf<Offsets>>;

namespace detail::sparse {

/// What kernels see of a CsrMatrix.
template <class Entry, class Ordinal, class Offset>
struct CsrArrays {
  Index rows;
  Index nnz;
  Strided<Offset const> offsets;
  Strided<Ordinal const> columns;
  Strided<Entry const> values;

  KOKKOS_FORCEINLINE_FUNCTION Range row(Index i) const {
    return {static_cast<Index>(offsets[i]), static_cast<Index>(offsets[i + 1])};
  }
};

template <class Value, class Memory, class Ordinal, class Offset>
CsrArrays<ScalarOf<Value>, Ordinal, Offset> arrays_of(
    CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  return {matrix.rows(),
          matrix.nnz(),
          strided(matrix.row_offsets()),
          strided(matrix.columns()),
          {as_scalars(matrix.values().data()), strided(matrix.values()).stride}};
}

}  // namespace detail::sparse
}  // namespace emmer
