#pragma once

// Permuting an array's rows: they are gathered into the workspace, and copied back.

#include <Kokkos_Core.hpp>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// An array of any rank as rows: its first axis numbers them, and the others lie within one.
template <class T>
struct Rows {
  static constexpr int max_axes = 7;
  Strided<T> firsts;
  Index count = 0;
  Index width = 1;
  int axes = 0;
  Index extents[max_axes] = {};
  Index strides[max_axes] = {};

  template <AnyView View>
  explicit Rows(View const& view) : firsts(strided(view)), count(extent_of(view)) {
    bool const last_is_fastest =
        stride_of(view, rank_of<View> - 1) < stride_of(view, rank_of<View> > 1);
    for (int i = 1; i < rank_of<View>; ++i) {
      int const axis = last_is_fastest ? rank_of<View> - i : i;
      add_axis(extent_of(view, axis), stride_of(view, axis));
    }
  }

  /// The offset of a row's element from its first.
  KOKKOS_FORCEINLINE_FUNCTION Index offset(Index element) const {
    if (axes <= 1) return element * strides[0];
    Index sum = 0;
    EMMER_UNROLL
    for (int axis = 0; axis < max_axes; ++axis) {
      if (axis >= axes) break;
      sum += element % extents[axis] * strides[axis];
      element /= extents[axis];
    }
    return sum;
  }

  /// Whether a row's elements are nearer to each other than to the next row's.
  KOKKOS_FORCEINLINE_FUNCTION bool is_row_major() const {
    return axes > 0 && strides[0] < firsts.stride;
  }

 private:
  /// Joins it to the axis before where it continues that one.
  void add_axis(Index extent, Index stride) {
    width *= extent;
    if (extent == 1) return;
    if (axes > 0 && extents[axes - 1] * strides[axes - 1] == stride) {
      extents[axes - 1] *= extent;
    } else {
      extents[axes] = extent;
      strides[axes++] = stride;
    }
  }
};

/// Gathers the rows into `packed`, or copies them back. That has the same order as the array.
template <class T, class Place, bool Gather>
struct MoveRows {
  Rows<T> rows;
  Strided<Place const> places;
  T* packed;

  /// One element, on a GPU.
  KOKKOS_FUNCTION void operator()(Index i) const {
    Index const run = rows.is_row_major() ? rows.width : rows.count;
    Index const outer = i / run;
    Index const inner = i - outer * run;
    rows.is_row_major() ? move(i, outer, rows.offset(inner)) : move(i, inner, rows.offset(outer));
  }

  /// Whole rows, on a CPU.
  void operator()(Range share, Index /*thread*/) const {
    MoveRows const self = *this;  // So that the compiler knows that stores leave it alone.
    if (rows.is_row_major()) {
      for (Index row = share.begin; row < share.end; ++row) {
        for (Index element = 0; element < self.rows.width; ++element) {
          self.move(row * self.rows.width + element, row, self.rows.offset(element));
        }
      }
    } else {
      for (Index element = 0; element < rows.width; ++element) {
        Index const offset = rows.offset(element);
        for (Index row = share.begin; row < share.end; ++row) {
          self.move(element * self.rows.count + row, row, offset);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void move(Index i, Index row, Index offset) const {
    if constexpr (Gather) {
      Place const place = places[row];
      if (!is_below(place, rows.count)) [[unlikely]]
        backend::stop_kernel(
            "emmer::permute: an index is negative, or not below the number of indices");
      packed[i] = (&rows.firsts[static_cast<Index>(place)])[offset];
    } else {
      (&rows.firsts[row])[offset] = packed[i];
    }
  }
};

/// Rows of one element, on a GPU. Without the divisions, more threads have room.
template <class Move>
struct MoveElements {
  Move rows;
  KOKKOS_FUNCTION void operator()(Index i) const { rows.move(i, i, 0); }
};

template <class Space, class T, class Place>
void permute_rows(Context<Space>& context, Strided<Place const> places, Rows<T> const& rows) {
  Space const& space = context.space();
  T* const packed = workspace<T>(context, rows.count * rows.width);
  auto const launch = [&]<class Move>(char const* label, Move const& move) {
    if constexpr (backend::is_gpu<Space>) {
      if (rows.width == 1)
        return launch_elements(space, label, rows.count, MoveElements<Move>{move});
      launch_elements(space, label, rows.count * rows.width, move);
    } else {
      launch_shares(space, label, rows.count, move);
    }
  };
  launch("emmer::sort::gather_rows", MoveRows<T, Place, true>{rows, places, packed});
  launch("emmer::sort::unpack_rows", MoveRows<T, Place, false>{rows, places, packed});
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
