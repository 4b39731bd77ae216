#pragma once

// Plans the slices of a CSR matrix: the order of its rows, and each slice's width and encoding.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/sell/slices.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

struct SliceRules {
  Index longest_row;  ///< Longer ones are left in CSR, and count as empty in the slices.
  bool sorts_rows = false;
  bool codes_columns = false;
  bool pads_to_longest = false;
};

/// The rows of a CSR matrix as the slices hold them.
template <class Csr>
struct SlicedRows {
  Csr csr;
  RowOrder order;
  Index longest_row;

  KOKKOS_FUNCTION bool is_left_out(Index place) const {
    return place < csr.rows && csr.length(order.row_at(place)) > longest_row;
  }

  KOKKOS_FUNCTION Range entries(Index place) const {
    return place >= csr.rows || is_left_out(place) ? Range{0, 0} : csr.row(order.row_at(place));
  }

  /// Whether the entries at `place` lie on the diagonals of those at `model`, in the same order,
  /// and if so on which.
  KOKKOS_FUNCTION bool lies_on_diagonals(Index place, Index model, RowShape& shape) const {
    Range left = entries(place);
    Range const diagonals = entries(model);
    shape = 0;
    for (Index entry = diagonals.begin; entry < diagonals.end && left.begin < left.end; ++entry) {
      if (csr.column(left.begin) - place != csr.column(entry) - model) continue;
      shape |= RowShape{1} << (entry - diagonals.begin);
      ++left.begin;
    }
    return left.begin == left.end;
  }
};

/// A stable counting sort, longest first. Rows of over 255 entries share a count with near ones.
template <class Csr>
struct SortWindow {
  SlicedRows<Csr> unsorted;
  std::uint16_t* order;

  KOKKOS_FUNCTION void operator()(Index window) const {
    constexpr int classes = 256;
    Index const first = window * window_rows;
    Index const count = lesser<Index>(window_rows, round_up(unsorted.csr.rows, slice_rows) - first);
    int const shift = ceil_log2(ceil_div(unsorted.longest_row + 1, classes));
    auto const class_of = [&](Index i) {
      Range const entries = unsorted.entries(first + i);
      return classes - 1 - ((entries.end - entries.begin) >> shift);
    };
    std::uint16_t starts[classes + 1] = {};
    for (Index i = 0; i < count; ++i) ++starts[class_of(i) + 1];
    for (int i = 1; i < classes; ++i) starts[i] += starts[i - 1];
    for (Index i = 0; i < count; ++i)
      order[first + starts[class_of(i)]++] = static_cast<std::uint16_t>(i);
  }
};

template <class Csr, class Ordinal>
struct AnalyzeSlice {
  /// Padding has columns too, and they must fit in their type.
  static constexpr Index column_limit =
      sizeof(Ordinal) < sizeof(Index) ? static_cast<Index>(std::numeric_limits<Ordinal>::max())
                                      : std::numeric_limits<Index>::max();

  SlicedRows<Csr> rows;
  SliceRules rules;
  Slice* slices;
  SliceCounts* slice_counts;

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index const first = number * slice_rows;
    SliceCounts counts;
    Index longest = first;
    Index width = 0;
    Index filled = 0;
    for (Index place = first; place < first + slice_rows; ++place) {
      Range const entries = rows.entries(place);
      filled += entries.end - entries.begin;
      if (entries.end - entries.begin > width) {
        width = entries.end - entries.begin;
        longest = place;
      }
      if (rows.is_left_out(place)) {
        ++counts.rest_rows;
        counts.rest_entries += rows.csr.length(rows.order.row_at(place));
      }
    }

    Slice slice{
        0, 0, 0, static_cast<int>(width), ColumnEncoding::listed, filled < width * slice_rows};
    counts.ordinals = counts.slots =
        (rules.pads_to_longest ? rules.longest_row : width) * slice_rows;
    bool const may_code = rules.codes_columns && width > 0;
    if (may_code && !rules.sorts_rows && width <= max_diagonals && has_diagonals(first, longest)) {
      slice.encoding = ColumnEncoding::diagonal;
      slice.base = longest;
      counts.ordinals = round_up(width, 8);  // So that later slices start on a GPU's sectors.
      counts.diagonal_slices = 1;
    } else if (may_code && has_near_columns(first, slice.base)) {
      slice.encoding = ColumnEncoding::near;
      counts.ordinals /= sizeof(Ordinal) / sizeof(NearColumn);
      counts.near_slices = 1;
    }
    slices[number] = slice;
    slice_counts[number] = counts;
  }

  KOKKOS_FUNCTION bool has_diagonals(Index first, Index model) const {
    Range const diagonals = rows.entries(model);
    for (Index entry = diagonals.begin; entry < diagonals.end; ++entry) {
      Index const first_column = rows.csr.column(entry) - (model - first);
      if (first_column < 0 ||
          first_column + slice_rows > lesser(rows.csr.cols, Index{column_limit}))
        return false;
    }
    RowShape shape = 0;
    for (Index place = first; place < first + slice_rows; ++place) {
      if (!rows.lies_on_diagonals(place, model, shape)) return false;
    }
    return true;
  }

  KOKKOS_FUNCTION bool has_near_columns(Index first, Index& base) const {
    Index least = rows.csr.cols;
    Index greatest = 0;
    for (Index place = first; place < first + slice_rows; ++place) {
      for (Range left = rows.entries(place); left.begin < left.end; ++left.begin) {
        least = lesser(least, rows.csr.column(left.begin));
        greatest = greater(greatest, rows.csr.column(left.begin));
      }
      if (greatest - least >= Index{1} << 8 * sizeof(NearColumn)) return false;
    }
    base = least;
    return true;
  }
};

/// Turns each slice's counts into those of the slices before it.
struct PlaceSlices {
  using value_type = SliceCounts;
  Slice* slices;
  SliceCounts* slice_counts;

  KOKKOS_FUNCTION void operator()(Index number, SliceCounts& before, bool is_final) const {
    SliceCounts const own = slice_counts[number];
    if (is_final) {
      slice_counts[number] = before;
      slices[number].first_value = before.slots;
      slices[number].first_column = before.ordinals;
    }
    before += own;
  }
};

/// A Storage that has only its slices and order, and what is needed to fill the other arrays.
template <class Stored>
struct SlicePlan {
  Stored storage;
  typename Stored::template Array<SliceCounts> counts_before;
};

/// Waits.
template <class Space, class Entry, class Ordinal, class Offset>
auto plan_slices(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
                 SliceRules const& rules) {
  using Memory = typename Space::memory_space;
  using Csr = CsrArrays<Entry, Ordinal, Offset>;
  SlicePlan<Storage<Entry, Memory, Ordinal, Offset>> plan;
  auto& storage = plan.storage;
  storage = storage.of_size(csr.rows, csr.cols, csr.nnz);
  storage.longest_sliced_row = rules.longest_row;

  Index const count = ceil_div(csr.rows, slice_rows);
  if (rules.sorts_rows) {
    storage.order =
        allocate<std::uint16_t, Memory>(space, "emmer::sparse::row_order", count * slice_rows);
    launch_elements(space, "emmer::sparse::sort_rows", ceil_div(csr.rows, window_rows),
                    SortWindow<Csr>{{csr, {}, rules.longest_row}, storage.order.data()});
  }
  storage.slices = allocate<Slice, Memory>(space, "emmer::sparse::slices", count);
  plan.counts_before = allocate<SliceCounts, Memory>(space, "emmer::sparse::slice_counts", count);
  launch_elements(space, "emmer::sparse::analyze_slices", count,
                  AnalyzeSlice<Csr, Ordinal>{{csr, {storage.order.data()}, rules.longest_row},
                                             rules,
                                             storage.slices.data(),
                                             plan.counts_before.data()});
  Kokkos::parallel_scan("emmer::sparse::place_slices", range_policy(space, count),
                        PlaceSlices{storage.slices.data(), plan.counts_before.data()},
                        storage.counts);
  return plan;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
