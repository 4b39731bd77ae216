#pragma once

// Takes the values of a CSR matrix to the blocks that were found in it.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/bsr/arrays.hpp"
#include "emmer/sparse/copy_mode.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// The blocks of a snapshot, to be written.
template <class Bsr>
struct BlockSlots {
  Bsr bsr;
  typename Bsr::Entry* values;
  WideDivisor size;

  /// Where the entries of one row lie. They are asked for in rising order.
  class Row {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Row(BlockSlots const& slots, Index row, Index length)
        : slots_(slots) {
      Index const block_row =
          row >> 31 == 0 ? slots.size.quotient(static_cast<unsigned>(row)) : row / slots.bsr.size;
      i_ = static_cast<int>(row - block_row * slots.bsr.size);
      blocks_ = {static_cast<Index>(slots.bsr.blocks.offsets.data[block_row]),
                 static_cast<Index>(slots.bsr.blocks.offsets.data[block_row + 1])};
      has_holes_ = length != (blocks_.end - blocks_.begin) * slots.bsr.size;
    }

    /// That of the row which the blocks were found in.
    KOKKOS_FORCEINLINE_FUNCTION Index length() const {
      if (slots_.bsr.masks == nullptr) return (blocks_.end - blocks_.begin) * slots_.bsr.size;
      Index length = 0;
      for (Index block = blocks_.begin; block < blocks_.end; ++block)
        length += count_bits(mask_of(block));
      return length;
    }

    /// The value of the row's k-th entry.
    KOKKOS_FORCEINLINE_FUNCTION typename Bsr::Entry& operator()(Index k) {
      if (has_holes_) {
        for (; k >= passed_ + count_bits(mask_of(blocks_.begin)); ++blocks_.begin)
          passed_ += count_bits(mask_of(blocks_.begin));
        block_ = blocks_.begin;
        j_ = nth_set_bit(mask_of(block_), static_cast<int>(k - passed_));
      } else {
        auto whole_blocks = static_cast<std::uint32_t>(k);
        j_ = static_cast<int>(slots_.size.take_digit(whole_blocks));
        block_ = blocks_.begin + whole_blocks;
      }
      return slots_.values[(block_ * slots_.bsr.size + i_) * slots_.bsr.size + j_];
    }

    /// On a CPU, sets those of some entries to next(), in turn. Without holes, each slot follows
    /// from the one before.
    template <class Next>
    EMMER_HOST_INLINE void store(Range entries, Next& next) {
      if (has_holes_) {
        for (Index k = entries.begin; k < entries.end; ++k) (*this)(k) = next();
        return;
      }
      Index const size = slots_.bsr.size;
      auto* slot = &(*this)(entries.begin);
      Index left_in_block = size - j_;
      for (Index left = entries.end - entries.begin; left > 0; --left, --left_in_block) {
        if (left_in_block == 0) {
          slot += size * size - size;
          left_in_block = size;
        }
        *slot++ = next();
      }
    }

    /// Of the entry that was last asked for.
    KOKKOS_FORCEINLINE_FUNCTION Index column() const {
      return static_cast<Index>(slots_.bsr.blocks.columns.data[block_]) * slots_.bsr.size + j_;
    }

   private:
    KOKKOS_FORCEINLINE_FUNCTION unsigned mask_of(Index block) const {
      return slots_.bsr.masks[block * slots_.bsr.size + i_];
    }

    BlockSlots const& slots_;
    Range blocks_{};    ///< With holes, those from the last entry's on.
    Index passed_ = 0;  ///< The entries before those.
    Index block_ = 0;
    int i_;
    int j_ = 0;
    bool has_holes_;
  };
};

template <class Stored>
auto block_slots(Stored const& storage) {
  return BlockSlots<decltype(storage.blocks.arrays())>{
      storage.blocks.arrays(), storage.blocks.values.data(), WideDivisor::of(storage.blocks.size)};
}

/// A task is a share of a row's entries, and tells whether its part of the pattern differs.
template <CopyMode Mode, class Csr, class Slots>
struct CopyRowToBlocks {
  Csr csr;
  Slots slots;
  int share_bits;

  Index tasks() const { return csr.rows << share_bits; }

  KOKKOS_FUNCTION bool operator()(Index task) const {
    Index const row = task >> share_bits;
    Range const entries = csr.row(row);
    if (Mode != CopyMode::copy && !csr.has_valid_row(row)) return true;
    Index const length = entries.end - entries.begin;
    typename Slots::Row places(slots, row, length);
    if (Mode != CopyMode::copy && places.length() != length) return true;
    bool differs = false;
    for (Index k = task - (row << share_bits); k < length; k += Index{1} << share_bits) {
      auto& value = places(k);
      if constexpr (Mode != CopyMode::copy)
        differs |= csr.column(entries.begin + k) != places.column();
      if constexpr (Mode != CopyMode::compare) value = csr.values[entries.begin + k];
    }
    return differs;
  }
};

template <CopyMode Mode, class Space, class Csr, class Stored>
auto copy_rows_to_blocks(Csr const& csr, Stored const& storage) {
  int const gpu_share_bits = clamped(ceil_log2(csr.nnz / (4 * csr.rows)), 2, 5);
  return CopyRowToBlocks<Mode, Csr, decltype(block_slots(storage))>{
      csr, block_slots(storage), backend::is_gpu<Space> ? gpu_share_bits : 0};
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
