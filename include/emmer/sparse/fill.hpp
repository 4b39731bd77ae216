#pragma once

// Copies a CSR matrix into a new Storage.

#include <Kokkos_Core.hpp>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/copy.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/sell/analysis.hpp"
#include "emmer/sparse/sell/copy_values.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Csr, class Entry, class Ordinal>
struct FillSlicePattern {
  SlicedRows<Csr> rows;
  SliceArrays<Entry, Ordinal> matrix;
  std::uint16_t* inverse_order;

  KOKKOS_FUNCTION void operator()(Index place) const {
    if (inverse_order != nullptr)
      inverse_order[rows.order.row_at(place)] = static_cast<std::uint16_t>(place % window_rows);
    Slice const slice = matrix.slices[place / slice_rows];
    Index const lane = place % slice_rows;
    Range const entries = rows.entries(place);
    Ordinal* const columns = matrix.columns + slice.first_column;
    if (slice.encoding == ColumnEncoding::diagonal) {
      RowShape shape = 0;
      rows.lies_on_diagonals(place, slice.base, shape);
      matrix.shapes[place] = shape;
      for (Index slot = 0; slot < slice.width && place == slice.base; ++slot)
        columns[slot] = static_cast<Ordinal>(rows.csr.column(entries.begin + slot) - lane);
      return;
    }
    matrix.shapes[place] = static_cast<RowShape>(entries.end - entries.begin);
    for (Index slot = 0; slot < slice.width; ++slot) {
      Index const entry = entries.begin + slot;
      Index const column = entry < entries.end ? rows.csr.column(entry) : slice.base;
      if (slice.encoding == ColumnEncoding::near) {
        matrix.near_columns(slice)[slot * slice_rows + lane] =
            static_cast<NearColumn>(column - slice.base);
      } else {
        columns[slot * slice_rows + lane] = static_cast<Ordinal>(column);
      }
    }
  }
};

template <class Csr, class Offset>
struct ListRestRows {
  SlicedRows<Csr> rows;
  SliceCounts const* counts_before;
  Index* row_numbers;
  Offset* offsets;

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index listed = counts_before[number].rest_rows;
    Index entries = counts_before[number].rest_entries;
    if (number == 0) offsets[0] = 0;
    for (Index place = number * slice_rows; place < (number + 1) * slice_rows; ++place) {
      if (!rows.is_left_out(place)) continue;
      row_numbers[listed] = rows.order.row_at(place);
      entries += rows.csr.length(row_numbers[listed]);
      offsets[++listed] = static_cast<Offset>(entries);
    }
  }
};

/// Copies a column or a value from the whole matrix to where the rest has it.
template <class Csr, class T>
struct CopyToRest {
  Csr csr;
  Csr rest;
  Strided<T const> from;
  T* to;

  KOKKOS_FUNCTION void operator()(Index row, Index entry) const {
    to[entry] = from[csr.start(rest.row_number(row)) + entry - rest.start(row)];
  }
};

template <class Space, class Csr, class T>
void copy_to_rest(Space const& space, Csr const& csr, Csr const& rest, Strided<T const> from,
                  T* to) {
  char const* const label = "emmer::sparse::fill_rest";
  if (rest.row_numbers == nullptr) {
    launch_element_copy(space, label, {to}, from, rest.nnz);
  } else {
    launch_entries(space, label, rest, {0, rest.nnz}, CopyToRest<Csr, T>{csr, rest, from, to});
  }
}

/// Makes the arrays that a plan lacks. Waits, so that the plan and the matrix may end.
template <class Space, class Entry, class Ordinal, class Offset, class Stored>
Stored filled(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
              SlicePlan<Stored> const& plan) {
  using Csr = CsrArrays<Entry, Ordinal, Offset>;
  Stored storage = plan.storage;
  SliceCounts const& counts = storage.counts;
  SlicedRows<Csr> const rows{csr, {storage.order.data()}, storage.longest_sliced_row};
  if (storage.has_slices()) {
    allocate_array(space, "emmer::sparse::row_shapes", storage.shapes,
                   extent_of(storage.slices) * slice_rows);
    allocate_array(space, "emmer::sparse::slice_columns", storage.columns, counts.ordinals);
    allocate_array(space, "emmer::sparse::slice_values", storage.values, counts.slots);
    if (storage.order.size() > 0) {
      allocate_array(space, "emmer::sparse::row_places", storage.inverse_order,
                     extent_of(storage.order));
    }
    launch_elements(space, "emmer::sparse::fill_pattern", extent_of(storage.shapes),
                    FillSlicePattern<Csr, Entry, Ordinal>{rows, storage.sliced(),
                                                          storage.inverse_order.data()});
    auto const values = copy_sliced_rows<CopyMode::copy, Space>(csr, storage);
    launch_elements(space, "emmer::sparse::fill_values", values.tasks(), values);
  }
  if (counts.rest_rows > 0) {
    allocate_array(space, "emmer::sparse::rest_offsets", storage.rest_offsets,
                   counts.rest_rows + 1);
    allocate_array(space, "emmer::sparse::rest_columns", storage.rest_columns, counts.rest_entries);
    allocate_array(space, "emmer::sparse::rest_values", storage.rest_values, counts.rest_entries);
    if (storage.has_slices()) {
      allocate_array(space, "emmer::sparse::rest_rows", storage.rest_row_numbers, counts.rest_rows);
      launch_elements(
          space, "emmer::sparse::list_rest", extent_of(storage.slices),
          ListRestRows<Csr, Offset>{rows, plan.counts_before.data(),
                                    storage.rest_row_numbers.data(), storage.rest_offsets.data()});
    } else {
      launch_element_copy(space, "emmer::sparse::list_rest", {storage.rest_offsets.data()},
                          csr.offsets, csr.rows + 1);
    }
    copy_to_rest(space, csr, storage.rest(), csr.columns, storage.rest_columns.data());
    copy_to_rest(space, csr, storage.rest(), csr.values, storage.rest_values.data());
  }
  space.fence("emmer::sparse::convert");
  return storage;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
