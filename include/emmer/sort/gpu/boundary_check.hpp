#pragma once

// Each team searches for its own tile of a long merge. With an order that is not a strict weak one
// the tiles may overlap or leave gaps, so every two neighbours compare where they meet. A level
// leaves its source whole: after one with a fault, the sequence's merges end, and that source is
// its result.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/workspace.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// In global memory, for each tile. Both are 0 between sorts.
struct TileStatus {
  unsigned boundary;  ///< With the tile before: what the first of the two teams has found.
  unsigned fault;     ///< In a sequence's first tile: 1 more than the level that has failed.

  template <class Space>
  static TileStatus* of(Context<Space>& context, Index tiles) {
    if (tiles == 0) return nullptr;
    return reinterpret_cast<TileStatus*>(
        zeroed_counters(context, tiles * Index{sizeof(TileStatus) / sizeof(unsigned)}));
  }

  /// Or -1.
  KOKKOS_FORCEINLINE_FUNCTION int faulty_level() const {
    return static_cast<int>(backend::poll(&fault)) - 1;
  }
};

/// One tile at one level. It lies in scratch, since a merge has no registers to spare.
struct TileCheck {
  TileStatus* own;
  TileStatus* first;
  int level;
  bool has_boundary[2];  ///< At the tile's beginning and end, unless the merge has its own there.
  bool follows_a_fault;

  KOKKOS_FORCEINLINE_FUNCTION void start() {
    int const faulty_level = first->faulty_level();
    follows_a_fault = faulty_level >= 0 && faulty_level < level;
  }

  KOKKOS_FORCEINLINE_FUNCTION void report_fault() const {
    backend::publish(&first->fault, static_cast<unsigned>(level + 1));
  }

  /// `split` is where this team has found that end of its tile in the first run.
  KOKKOS_FORCEINLINE_FUNCTION void meet_neighbour(int end, Index split) const {
    if (!has_boundary[end]) return;
    unsigned const found = 2 * static_cast<unsigned>(split) + 1;
    unsigned const others = Kokkos::atomic_exchange(&own[end].boundary, found);
    if (others == 0) return;
    backend::publish(&own[end].boundary, 0U);
    if (others != found) report_fault();
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
