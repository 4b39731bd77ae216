#pragma once

// Rows in slices of 32, each slice stored column by column: a GPU's lanes read neighbouring values,
// and a CPU reads one stream. ELLPACK-R, sliced ELL and most of what `optimize` makes are such.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sparse/csr/arrays.hpp"

namespace emmer::detail::formats {

inline constexpr int slice_rows = 32;

/// Rows are sorted by length within windows of this many. Longer ones would save little padding,
/// and scatter the accesses to x and y further.
inline constexpr int window_rows = 1024;

/// How a slice stores its columns.
enum class ColumnEncoding : std::uint8_t {
  listed,    ///< One for each slot.
  near,      ///< For each slot, 16 bits to add to the slice's base.
  diagonal,  ///< Those of the first row. Each later row's are one more, all within the matrix.
};

using NearColumn = std::uint16_t;

/// Which of its slots a row uses: their number or, in a slice of diagonals, a bit for each.
using RowShape = std::uint32_t;
inline constexpr int max_diagonals = 32;

struct alignas(16) Slice {
  Index first_value;
  Index first_column;
  Index base;  ///< The least column or, in a slice of diagonals, a row that has all of them.
  int width;   ///< The slots a row.
  ColumnEncoding encoding;
  bool is_ragged;  ///< Whether any slot is padding, which has the value 0 and a valid column.
};

KOKKOS_FORCEINLINE_FUNCTION bool uses_slot(ColumnEncoding encoding, RowShape shape, int slot) {
  return encoding == ColumnEncoding::diagonal ? (shape >> slot & 1U) != 0
                                              : static_cast<RowShape>(slot) < shape;
}

/// Which row is at each *place*: slice by slice, lane by lane.
struct RowOrder {
  std::uint16_t* in_window = nullptr;  ///< None if the rows are not sorted.

  /// The places that fill up the last slice get rows past the matrix's end.
  KOKKOS_FORCEINLINE_FUNCTION Index row_at(Index place) const {
    return in_window == nullptr ? place : (place & -window_rows) + in_window[place];
  }
};

/// What kernels see of the slices.
template <class Entry, class Ordinal>
struct SliceArrays {
  Index rows;
  Index slots;
  Slice* slices;
  RowShape* shapes;  ///< For each place.
  RowOrder order;
  Ordinal* columns;
  Entry* values;

  KOKKOS_FORCEINLINE_FUNCTION Index count() const { return ceil_div(rows, slice_rows); }

  KOKKOS_FORCEINLINE_FUNCTION NearColumn* near_columns(Slice const& slice) const {
    return reinterpret_cast<NearColumn*>(columns + slice.first_column);
  }

  KOKKOS_FORCEINLINE_FUNCTION Entry* value(Slice const& slice, int lane, Index slot) const {
    return values + slice.first_value + slot * slice_rows + lane;
  }

  /// `encoding` is the slice's, given apart so that it can be a constant.
  KOKKOS_FORCEINLINE_FUNCTION Ordinal column(ColumnEncoding encoding, Slice const& slice, int lane,
                                             Index slot) const {
    Index const cell = slot * slice_rows + lane;
    if (encoding == ColumnEncoding::diagonal)
      return backend::load_read_only(columns + slice.first_column + slot) + lane;
    if (encoding == ColumnEncoding::listed)
      return backend::load_once(columns + slice.first_column + cell);
    return static_cast<Ordinal>(slice.base) + backend::load_once(near_columns(slice) + cell);
  }
};

}  // namespace emmer::detail::formats
