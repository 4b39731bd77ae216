#pragma once

// What every snapshot holds: slices, and a rest of over-long rows in CSR.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/sell/slices.hpp"

namespace emmer::detail::formats {

/// How a product reads a CSR matrix.
enum class Operation { plain, transposed, conjugate_transposed };

/// What some slices, and the over-long rows that they leave out, amount to.
struct SliceCounts {
  Index slots = 0;
  Index ordinals = 0;  ///< The room for the slices' columns.
  Index near_slices = 0;
  Index diagonal_slices = 0;
  Index rest_rows = 0;
  Index rest_entries = 0;

  KOKKOS_FUNCTION void operator+=(SliceCounts const& other) {
    slots += other.slots;
    ordinals += other.ordinals;
    near_slices += other.near_slices;
    diagonal_slices += other.diagonal_slices;
    rest_rows += other.rest_rows;
    rest_entries += other.rest_entries;
  }
};

template <class Entry, class Memory, class Ordinal, class Offset>
struct Storage {
  template <class T>
  using Array = Kokkos::View<T*, Memory>;

  Index rows = 0;
  Index cols = 0;
  Index nnz = 0;
  Operation source = Operation::plain;
  Index longest_sliced_row = 0;
  SliceCounts counts;

  Array<Slice> slices;  ///< None if the rest is the whole matrix.
  Array<RowShape> shapes;
  Array<std::uint16_t> order;
  Array<Ordinal> columns;
  Array<Entry> values;

  Array<Index> rest_row_numbers;
  Array<Offset> rest_offsets;
  Array<Ordinal> rest_columns;
  Array<Entry> rest_values;

  bool has_slices() const { return slices.size() > 0; }

  SliceArrays<Entry, Ordinal> sliced() const {
    return {rows,           counts.slots,   slices.data(), shapes.data(),
            {order.data()}, columns.data(), values.data()};
  }

  CsrArrays<Entry, Ordinal, Offset> rest() const {
    return {counts.rest_rows,       cols,
            counts.rest_entries,    {rest_offsets.data()},
            {rest_columns.data()},  {rest_values.data()},
            rest_row_numbers.data()};
  }

  /// What the arrays take, or will once they are allocated.
  Index bytes() const {
    Index const places = extent_of(slices) * slice_rows;
    Index const in_slices =
        extent_of(slices) * Index{sizeof(Slice)} + places * Index{sizeof(RowShape)} +
        extent_of(order) * Index{sizeof(std::uint16_t)} + counts.ordinals * Index{sizeof(Ordinal)} +
        counts.slots * Index{sizeof(Entry)};
    Index const a_rest_row = sizeof(Offset) + (has_slices() ? sizeof(Index) : 0);
    return in_slices + counts.rest_rows * a_rest_row +
           counts.rest_entries * Index{sizeof(Ordinal) + sizeof(Entry)};
  }
};

template <class Space, class Csr>
using StorageFor = Storage<typename Csr::Entry, typename Space::memory_space, typename Csr::Ordinal,
                           typename Csr::Offset>;

}  // namespace emmer::detail::formats
