#pragma once

// Takes the values of a CSR matrix to the slices that were planned for its pattern.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/copy_mode.hpp"
#include "emmer/sparse/sell/slices.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// A task is a share of a row's slots, and tells whether its part of the pattern differs. An
/// over-long row counts as empty. If it is not one of the snapshot's, then another row is too
/// short, since the entries add up to the same.
template <CopyMode Mode, bool OnGpu, class Csr, class Slices>
struct CopySlicedRow {
  /// Loaded before any is stored, so that the loads overlap.
  static constexpr int slots_at_once = OnGpu ? 4 : 1;

  Csr csr;
  Slices matrix;
  Index longest_row;
  int gpu_share_bits;

  /// Where a task's row begins in the CSR matrix, and its place in the slice.
  struct Share {
    Slice slice;
    RowShape shape;
    int lane;
    int first_slot;
    Index first_entry;
  };

  KOKKOS_FORCEINLINE_FUNCTION int share_bits() const { return OnGpu ? gpu_share_bits : 0; }
  Index tasks() const { return matrix.count() * slice_rows << share_bits(); }

  KOKKOS_FUNCTION bool operator()(Index task) const {
    Index const place = task >> share_bits();
    Range const row = place < csr.rows ? csr.row(matrix.order.row_at(place)) : Range{0, 0};
    Share share{matrix.slices[place / slice_rows], matrix.shapes[place],
                static_cast<int>(place % slice_rows),
                static_cast<int>(task - (place << share_bits())), row.begin};
    ColumnEncoding const encoding = share.slice.encoding;
    RowShape const length =
        encoding == ColumnEncoding::diagonal ? count_bits(share.shape) : share.shape;
    if constexpr (Mode != CopyMode::copy) {
      if (!lies_within(row, csr.nnz) || (task == 0 && !csr.spans_all_entries())) return true;
      if ((row.end - row.begin > longest_row ? 0 : row.end - row.begin) != length) return true;
    }
    if (encoding == ColumnEncoding::near) return copy<ColumnEncoding::near>(share);
    if (encoding == ColumnEncoding::listed) return copy<ColumnEncoding::listed>(share);
    if (OnGpu || static_cast<int>(length) < share.slice.width)
      return copy<ColumnEncoding::diagonal, true>(share);
    share.shape = length;
    return copy<ColumnEncoding::diagonal>(share);
  }

  /// With gaps, the shape has a bit for each slot. Without, it is the row's length.
  template <ColumnEncoding Code, bool HasGaps = false>
  KOKKOS_FORCEINLINE_FUNCTION bool copy(Share const& share) const {
    auto const columns = csr.columns.from(share.first_entry);
    auto const values = csr.values.from(share.first_entry);
    int const step = 1 << share_bits();
    typename Csr::Unsigned differences = 0;
    EMMER_NO_UNROLL
    for (int first = share.first_slot; first < share.slice.width; first += slots_at_once * step) {
      std::remove_cvref_t<decltype(values[0])> taken[slots_at_once] = {};
      EMMER_UNROLL
      for (int i = 0; i < slots_at_once; ++i) {
        int const slot = first + i * step;
        if (HasGaps
                ? slot >= max_diagonals || !uses_slot(ColumnEncoding::diagonal, share.shape, slot)
                : !uses_slot(ColumnEncoding::listed, share.shape, slot))
          continue;
        int const entry = HasGaps ? count_bits(share.shape & ((RowShape{1} << slot) - 1)) : slot;
        if constexpr (Mode != CopyMode::compare) taken[i] = values[entry];
        if constexpr (Mode != CopyMode::copy)
          differences |= columns[entry] ^ matrix.column(Code, share.slice, share.lane, slot);
      }
      if constexpr (Mode != CopyMode::compare) {
        EMMER_UNROLL
        for (int i = 0; i < slots_at_once; ++i) {
          int const slot = first + i * step;
          if (slot < share.slice.width) *matrix.value(share.slice, share.lane, slot) = taken[i];
        }
      }
    }
    return differences != 0;
  }
};

/// With four threads a row, a GPU's wave reads and writes whole sectors on both sides. Short rows
/// would leave them too little to do.
template <CopyMode Mode, class Space, class Csr, class Stored>
auto copy_sliced_rows(Csr const& csr, Stored const& storage) {
  int const share_bits = csr.nnz > 16 * csr.rows ? 2 : 1;
  return CopySlicedRow<Mode, backend::is_gpu<Space>, Csr, decltype(storage.sliced())>{
      csr, storage.sliced(), storage.longest_sliced_row, share_bits};
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
