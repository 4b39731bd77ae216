#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"

namespace emmer {
namespace detail {

/// What a CsrMatrix and a BsrMatrix ask of their Views' types.
template <class Value, class MemorySpace, class Ordinal, class Offset, class Offsets, class Columns,
          class Values>
KOKKOS_FUNCTION constexpr auto check_sparse_views() {
  static_assert(
      rank_of<Offsets> == 1 && rank_of<Columns> == 1 && rank_of<Values> == 1,
      "emmer: a BsrMatrix's or a CsrMatrix's offsets, columns and values must have rank 1.");
  static_assert(
      std::is_same_v<ElementOf<Offsets>, Offset> && std::is_same_v<ElementOf<Columns>, Ordinal>,
      "emmer: a BsrMatrix's or a CsrMatrix's columns and offsets must have its Ordinal and Offset "
      "types, which default to int; write its class with no template arguments to take the Views' "
      "types.");
  static_assert(std::is_same_v<typename Values::value_type, Value> ||
                    std::is_same_v<typename Values::value_type const, Value>,
                "emmer: a BsrMatrix's or a CsrMatrix's values must have its Value type, which is "
                "const if they are.");
  static_assert(
      Kokkos::SpaceAccessibility<MemorySpace, typename Offsets::memory_space>::assignable &&
          Kokkos::SpaceAccessibility<MemorySpace, typename Columns::memory_space>::assignable &&
          Kokkos::SpaceAccessibility<MemorySpace, typename Values::memory_space>::assignable,
      "emmer: a BsrMatrix's or a CsrMatrix's offsets, columns and values must be in its memory "
      "space.");
}

}  // namespace detail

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
  /// here; `validate` checks the offsets and columns. In device code, wrong extents abort.
  template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
  KOKKOS_FUNCTION CsrMatrix(std::int64_t rows, std::int64_t cols, Offsets const& row_offsets,
                            Columns const& columns, Values const& values)
      : rows_(rows), cols_(cols) {
    using namespace detail;
    check_sparse_views<Value, MemorySpace, Ordinal, Offset, Offsets, Columns, Values>();
    Index const offsets = extent_of(row_offsets);
    KOKKOS_IF_ON_HOST((check_extents(offsets, extent_of(columns), extent_of(values));))
    KOKKOS_IF_ON_DEVICE(
        (if ((rows != 0 && offsets - 1 != rows) || columns.size() != values.size())
             backend::stop_kernel("emmer::CsrMatrix: the Views' extents do not suit the matrix");))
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
  void check_extents(std::int64_t offsets, std::int64_t columns, std::int64_t values) const {
    using detail::require;
    require(rows_ >= 0 && cols_ >= 0, "CsrMatrix", "the size ", rows_, " x ", cols_,
            " is negative");
    require(offsets - 1 == rows_ || (rows_ == 0 && offsets == 0), "CsrMatrix", rows_,
            " rows need one offset more than that, but there are ", offsets);
    require(columns == values, "CsrMatrix", "there are ", columns, " columns but ", values,
            " values");
    require(std::cmp_less_equal(values, std::numeric_limits<Offset>::max()), "CsrMatrix", values,
            " entries are too many for the offsets' type");
  }

  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
  Array<Offset const> row_offsets_;
  Array<Ordinal const> columns_;
  Array<Value> values_;
};

template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
KOKKOS_DEDUCTION_GUIDE CsrMatrix(std::int64_t, std::int64_t, Offsets, Columns, Values)
    -> CsrMatrix<typename Values::value_type, typename Values::memory_space,
                 detail::ElementOf<Columns>, detail::ElementOf<Offsets>>;

}  // namespace emmer
