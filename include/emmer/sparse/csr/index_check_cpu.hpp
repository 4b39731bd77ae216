#pragma once

// A CPU's product checks a CSR matrix as it goes: the offsets a block of rows ahead, and the
// columns where they are used. A pass of their own would leave the memory idle meanwhile.

#include <Kokkos_Core.hpp>
#include <limits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/compress.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/csr/arrays.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Csr>
EMMER_HOST_INLINE void check_offsets(Csr const& csr, bool are_valid) {
  if (!are_valid) abort_in(csr.unchecked_in, EMMER_BAD_OFFSETS);
}

template <class Csr>
EMMER_HOST_INLINE void check_column(Csr const& csr, bool is_valid) {
  if (!is_valid) abort_in(csr.unchecked_in, EMMER_BAD_COLUMN);
}

template <class Csr>
bool has_valid_columns(Csr const& csr, Range entries) {
  return greatest_unsigned(csr.columns, entries) <= csr.last_column();
}

template <bool Contiguous, class Csr>
EMMER_HOST_INLINE Index checked_column(Csr const& csr, Index entry) {
  auto const column =
      static_cast<typename Csr::Unsigned>(csr.columns.template at<Contiguous>(entry));
  check_column(csr, column <= csr.last_column());
  return static_cast<Index>(column);
}

/// Those of a contiguous matrix, from entry `first` on. The count is a power of two.
template <int Count, class Csr>
EMMER_HOST_INLINE void check_columns(Csr const& csr, Index first) {
  using Signed = std::make_signed_t<typename Csr::Ordinal>;
  constexpr int lanes = lesser(Count, simd::lanes_of<CheckVector<Signed>>);
  if constexpr (lanes * sizeof(Signed) < 16) {
    for (int i = 0; i < Count; ++i) checked_column<true>(csr, first + i);
  } else {
    using V = simd::Vector<Signed, lanes>;
    // With their signs flipped, signed lanes compare as unsigned ones would.
    constexpr Signed sign = std::numeric_limits<Signed>::min();
    V const last = V{} + (static_cast<Signed>(csr.last_column()) ^ sign);
    unsigned outside = 0;
    for (int i = 0; i < Count; i += lanes)
      outside |= simd::greater_lanes(simd::load<V>(csr.columns.data + first + i) ^ sign, last);
    check_column(csr, outside == 0);
  }
}

/// The rows of a product, of which the first is taken from `entry` on, in blocks whose offsets are
/// checked.
class CheckedBlocks {
 public:
  /// Many enough to hide a block's start, and few enough that what is checked stays in the L1
  /// cache.
  static constexpr Index entries_a_block = 2048;

  /// The entries must lie in the matrix.
  template <class Csr>
  CheckedBlocks(Csr const& csr, Range rows, Index entry)
      : unchecked_(rows), entries_{entry, csr.start(rows.end)} {
    Index const count = rows.end - rows.begin;
    rows_a_block_ = csr.unchecked_in == nullptr
                        ? count
                        : ceil_div(count, ceil_div(entries_.end - entry + count, entries_a_block));
  }

  bool is_done() const { return unchecked_.begin == unchecked_.end; }

  /// The first row and the first entry that have not been checked.
  Index row() const { return unchecked_.begin; }
  Index entry() const { return entries_.begin; }

  /// Stops the program unless the next block's offsets may be followed.
  template <class Csr>
  EMMER_NO_INLINE Range next(Csr const& csr) {
    Range const rows{unchecked_.begin, lesser(unchecked_.begin + rows_a_block_, unchecked_.end)};
    Range const entries{entries_.begin, csr.start(rows.end)};
    if (csr.unchecked_in != nullptr) {
      check_offsets(csr, entries.begin <= csr.start(rows.begin + 1) &&
                             are_ordered(csr.offsets, rows, entries_.end));
      prefetch_offsets(csr.offsets.data + rows.end);
    }
    unchecked_.begin = rows.end;
    entries_.begin = entries.end;
    return rows;
  }

 private:
  /// Those of the block after the next, whose check would otherwise wait for memory.
  template <class Offset>
  EMMER_HOST_INLINE void prefetch_offsets(Offset const* next_block) const {
    Index const block_bytes = rows_a_block_ * Index{sizeof(Offset)};
    for (Index byte = 0; byte < block_bytes; byte += backend::cache_line_bytes)
      backend::prefetch(next_block, block_bytes + byte);
  }

  Range unchecked_;
  Range entries_;
  Index rows_a_block_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sparse
