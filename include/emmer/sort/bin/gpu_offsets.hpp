#pragma once

// The end of bin on a GPU: from the sorted cells to the offsets.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sort/bin/request.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

struct SortedCells {
  Binning binning;
  std::uint32_t const* cells;

  KOKKOS_FORCEINLINE_FUNCTION Index offset_of(Index cell) const {
    return first_where({0, binning.items},
                       [cell, sorted = cells](Index i) { return sorted[i] >= cell; });
  }
};

struct SearchOffsets : SortedCells {
  KOKKOS_FUNCTION void operator()(Index cell) const { binning.offsets.set(cell, offset_of(cell)); }
};

/// An item writes the offsets of the cells that begin at it. So that none has many, it keeps to its
/// own *block* of cells. A task for each block writes those after the block's last item.
struct MarkOffsets : SortedCells {
  static constexpr int threads = 256;
  static constexpr int resident_teams = 8;
  static constexpr int block_cells = 64;
  static constexpr int per_thread = 8;

  Index block_teams;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    if (team.index() < block_teams)
      return end_block((team.index() * threads + team.rank()) * block_cells);
    Index const first = ((team.index() - block_teams) * threads + team.rank()) * per_thread;
    if (first >= binning.items) return;
    std::uint32_t const* const own = cells + first;
    auto const loaded = *backend::as_pack<per_thread>(own);
    std::uint32_t next = first == 0 ? 0 : own[-1] + 1;
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      std::uint32_t const cell = loaded.element[i];
      if (cell < next || first + i >= binning.items) continue;
      fill({greater(next, cell / block_cells * block_cells), cell + 1}, first + i);
      next = cell + 1;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void end_block(Index first) const {
    Index const end = lesser(first + block_cells, Index{binning.lost_cell} + 1);
    if (first >= end) return;
    Index const offset = offset_of(end);
    fill({offset == 0 ? first : greater(first, cells[offset - 1] + 1), end}, offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill(Range range, Index offset) const {
    EMMER_NO_UNROLL
    for (Index cell = range.begin; cell < range.end; ++cell) binning.offsets.set(cell, offset);
  }
};

/// A search for each cell is quicker than a read of all items, unless the cells are many, and few
/// empty.
template <class Space>
void launch_offsets(Space const& space, SortedCells const& sorted) {
  Index const offsets = Index{sorted.binning.lost_cell} + 1;
  Index const items = sorted.binning.items;
  if (offsets < items / 256 || offsets > 8 * items)
    return launch_elements(space, "emmer::sort::bin_search", offsets, SearchOffsets{sorted});
  using Mark = MarkOffsets;
  Index const block_teams = ceil_div(offsets, Mark::block_cells * Mark::threads);
  launch_teams(space, "emmer::sort::bin_mark",
               block_teams + ceil_div(items, Mark::per_thread * Mark::threads), 0,
               Mark{sorted, block_teams});
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
