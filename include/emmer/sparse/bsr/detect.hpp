#pragma once

// Finds the blocks in a CSR matrix.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <numeric>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/random_bits.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/bsr/arrays.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// A matrix with a longer row is not taken in blocks, whose rows are not split among teams.
inline constexpr Index longest_row_in_blocks = 8192;

/// Merges the rows of a block row, and calls visit(column, masks) for each block, with a byte of
/// the masks for each row. Each row's entries keep their order, so unsorted or repeated columns
/// may give a block twice. That is right, and rare where all the rows list their blocks alike.
EMMER_TAKES_HOST_LAMBDAS
template <class Csr, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void merge_block_row(Csr const& csr, int size, Index block_row,
                                                 Visit const& visit) {
  using Unsigned = typename Csr::Unsigned;
  Range left[max_masked_block] = {};
  EMMER_UNROLL
  for (int i = 0; i < max_masked_block; ++i) {
    if (i < size) left[i] = csr.row(block_row * size + i);
  }
  while (true) {
    Unsigned least = ~Unsigned{0};
    bool has_entry = false;
    EMMER_UNROLL
    for (auto const& entries : left) {
      if (entries.begin == entries.end) continue;
      least = lesser<Unsigned>(least, csr.columns[entries.begin]);
      has_entry = true;
    }
    if (!has_entry) return;
    Unsigned const column = least / size;
    std::uint64_t masks = 0;
    EMMER_UNROLL
    for (int i = 0; i < max_masked_block; ++i) {
      unsigned mask = 0;
      for (; left[i].begin < left[i].end; ++left[i].begin) {
        Unsigned const j = csr.columns[left[i].begin] - column * size;
        if (j >= static_cast<Unsigned>(size) || mask >> j != 0) break;
        mask |= 1U << j;
      }
      masks |= std::uint64_t{mask} << 8 * i;
    }
    visit(column, masks);
  }
}

/// What some block rows amount to.
struct BlockCounts {
  Index rows = 0;
  Index blocks = 0;
  Index entries = 0;
  Index long_rows = 0;

  KOKKOS_FUNCTION void operator+=(BlockCounts const& other) {
    rows += other.rows;
    blocks += other.blocks;
    entries += other.entries;
    long_rows += other.long_rows;
  }
};

/// Counts a sample of the block rows, unless it has where to put each one's count.
template <class Csr>
struct CountBlocks {
  using value_type = BlockCounts;

  Csr csr;
  int size;
  Index tasks;
  typename Csr::Offset* lengths;

  KOKKOS_FUNCTION void operator()(Index task, BlockCounts& counts) const {
    // Even steps would keep landing on a grid's edges.
    Range const stratum = even_share(csr.rows / size, tasks, task);
    Index const row =
        stratum.begin + static_cast<Index>(random_bits(task) % (stratum.end - stratum.begin));
    BlockCounts own{1, 0, csr.start((row + 1) * size) - csr.start(row * size), 0};
    if (own.entries > longest_row_in_blocks * size) {
      own.long_rows = 1;
    } else {
      merge_block_row(csr, size, row, [&](auto /*column*/, auto /*masks*/) { ++own.blocks; });
    }
    if (lengths != nullptr) lengths[row] = static_cast<typename Csr::Offset>(own.blocks);
    counts += own;
  }
};

/// Waits.
template <class Space, class Csr>
BlockCounts count_blocks(Space const& space, Csr const& csr, int size, Index tasks,
                         typename Csr::Offset* lengths = nullptr) {
  BlockCounts counts;
  Kokkos::parallel_reduce("emmer::sparse::count_blocks", range_policy(space, tasks),
                          CountBlocks<Csr>{csr, size, tasks, lengths}, counts);
  return counts;
}

/// What the blocks would take for each entry.
template <class Csr>
double bytes_an_entry(BlockCounts const& counts, int size) {
  if (counts.long_rows > 0 || counts.entries == 0) return std::numeric_limits<double>::max();
  Index const area = Index{size} * size;
  Index const masks = counts.blocks * area > counts.entries ? size : 0;
  Index const a_block =
      area * Index{sizeof(typename Csr::Entry)} + Index{sizeof(typename Csr::Ordinal)} + masks;
  return static_cast<double>(counts.blocks * a_block +
                             counts.rows * Index{sizeof(typename Csr::Offset)}) /
         static_cast<double>(counts.entries);
}

/// The block size for which a sample takes the fewest bytes an entry, or 0 if none takes under
/// `most_bytes`. Waits.
template <class Space, class Csr>
int likely_block_size(Space const& space, Csr const& csr, double most_bytes) {
  constexpr Index samples = 512;
  int best = 0;
  int sparse_sizes = 1;  // Their product. Multiples of them would have yet more holes.
  for (int size = 2; size <= max_masked_block; ++size) {
    if (csr.rows % size != 0 || csr.cols % size != 0 || std::gcd(size, sparse_sizes) > 1) continue;
    BlockCounts const counts = count_blocks(space, csr, size, lesser(csr.rows / size, samples));
    if (size < 4 && counts.blocks * size * size > 2 * counts.entries) sparse_sizes *= size;
    if (double const bytes = bytes_an_entry<Csr>(counts, size); bytes < most_bytes) {
      most_bytes = bytes;
      best = size;
    }
  }
  return best;
}

template <class Offset>
struct LengthsToOffsets {
  using value_type = Offset;
  Offset* offsets;

  KOKKOS_FUNCTION void operator()(Index row, Offset& before, bool is_final) const {
    Offset const length = offsets[row];
    if (is_final) offsets[row] = before;
    before += length;
  }
};

template <class Csr>
struct FillBlockPattern {
  Csr csr;
  int size;
  typename Csr::Offset const* offsets;
  typename Csr::Ordinal* columns;
  BlockMask* masks;  ///< None if there are no holes.

  KOKKOS_FUNCTION void operator()(Index row) const {
    auto block = static_cast<Index>(offsets[row]);
    merge_block_row(csr, size, row, [&](auto column, std::uint64_t bits) {
      columns[block] = static_cast<typename Csr::Ordinal>(column);
      for (int i = 0; i < size && masks != nullptr; ++i)
        masks[block * size + i] = static_cast<BlockMask>(bits >> 8 * i);
      ++block;
    });
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sparse
