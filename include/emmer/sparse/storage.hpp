#pragma once

// What a snapshot holds: either blocks, or slices and a rest of over-long rows in CSR.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/sparse/bsr/arrays.hpp"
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

/// Where a tile of a CSR matrix begins.
struct alignas(16) TileBound {
  Index entry;
  Index row : 62;
  bool splits_row : 1;
};

template <class Entry, class Memory, class Ordinal, class Offset>
struct BlockStorage {
  int size = 0;
  Index rows = 0;
  Index cols = 0;
  Kokkos::View<Offset*, Memory> offsets;
  Kokkos::View<Ordinal*, Memory> columns;
  Kokkos::View<Entry*, Memory> values;
  Kokkos::View<BlockMask*, Memory> masks;  ///< None if there are no holes.

  BsrArrays<Entry, Ordinal, Offset> arrays() const {
    return {{rows, cols, extent_of(columns), {offsets.data()}, {columns.data()}, {values.data()}},
            size,
            masks.data()};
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
  std::uint64_t fingerprint = 0;  ///< Of the pattern, if it was made from a plain CSR matrix.
  Index longest_sliced_row = 0;
  SliceCounts counts;

  Array<Slice> slices;  ///< None if the rest is the whole matrix.
  Array<RowShape> shapes;
  Array<std::uint16_t> order;
  Array<std::uint16_t> inverse_order;
  Array<Ordinal> columns;
  Array<Entry> values;

  Array<Index> rest_row_numbers;
  Array<Offset> rest_offsets;
  Array<Ordinal> rest_columns;
  Array<Entry> rest_values;
  Array<Ordinal> original_columns;  ///< Those that the rest's stand for, if they are renumbered.
  Array<TileBound> tile_bounds;     ///< Of a GPU's rest, if that is a whole matrix of uneven rows.

  BlockStorage<Entry, Memory, Ordinal, Offset> blocks;

  static Storage of_size(Index rows, Index cols, Index nnz) {
    Storage storage;
    storage.rows = rows;
    storage.cols = cols;
    storage.nnz = nnz;
    return storage;
  }

  bool has_blocks() const { return blocks.size > 0; }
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
    if (has_blocks()) return bytes_in(blocks.offsets, blocks.columns, blocks.values, blocks.masks);
    Index const places = extent_of(slices) * slice_rows;
    Index const in_slices = extent_of(slices) * Index{sizeof(Slice)} +
                            places * Index{sizeof(RowShape)} + 2 * bytes_in(order) +
                            counts.ordinals * Index{sizeof(Ordinal)} +
                            counts.slots * Index{sizeof(Entry)};
    Index const a_rest_row = sizeof(Offset) + (has_slices() ? sizeof(Index) : 0);
    return in_slices + bytes_in(original_columns, tile_bounds) + counts.rest_rows * a_rest_row +
           counts.rest_entries * Index{sizeof(Ordinal) + sizeof(Entry)};
  }
};

template <class Space, class Csr>
using StorageFor = Storage<typename Csr::Entry, typename Space::memory_space, typename Csr::Ordinal,
                           typename Csr::Offset>;

}  // namespace emmer::detail::formats
