#pragma once

// A CPU's product checks a CSR matrix as it goes. Tests in the inner loops would slow them, so the
// offsets and columns are checked in vectors, a block of rows ahead.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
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

/// The rows of a product, of which the first is taken from `entry` on, in checked blocks.
class CheckedBlocks {
 public:
  /// Many enough to hide a block's start, and few enough that their columns stay in the L1 cache.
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

  /// Stops the program unless the next block's rows and columns may be followed.
  template <class Csr>
  EMMER_NO_INLINE Range next(Csr const& csr) {
    Range const rows{unchecked_.begin, lesser(unchecked_.begin + rows_a_block_, unchecked_.end)};
    Range const entries{entries_.begin, csr.start(rows.end)};
    if (csr.unchecked_in != nullptr) {
      check_offsets(csr, entries.begin <= csr.start(rows.begin + 1) &&
                             are_ordered(csr.offsets, rows, entries_.end));
      check_column(csr, has_valid_columns(csr, entries));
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

/// How far ahead of a product to prefetch the columns, so that their check finds them.
template <class Csr>
inline constexpr Index columns_ahead_bytes =
    backend::stream_ahead_bytes + CheckedBlocks::entries_a_block * sizeof(typename Csr::Unsigned);

}  // namespace emmer::detail::inline EMMER_ISA::sparse
