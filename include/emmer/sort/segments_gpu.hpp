#pragma once

// Segments, whose lengths only the device knows.

#include <Kokkos_Core.hpp>

#include "emmer/arch/launch.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sort/bins_gpu.hpp"
#include "emmer/sort/rows_gpu.hpp"

namespace emmer::detail::sorting {

/// All levels of the long segments' merges in one launch, since the host cannot tell how many there
/// are. Teams draw tiles in order, and wait until the levels below are done.
template <class Merger>
struct MergeSegments {
  static constexpr int threads = Merger::threads;
  static constexpr int resident_teams = 3;

  Merger merger;
  BinCounters* counters;
  MergeTile const* tiles;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const count = counters->merge_tiles;
    if (team.index() >= count) return;
    Index* const slot = &team.template scratch<typename Merger::Scratch>()->ticket;
    while (true) {
      Index const ticket = arch::draw_ticket(team, &counters->merge_tickets, slot);
      Index const level = ticket / count;
      if (level >= counters->merge_levels) return;
      MergeTile const tile = tiles[ticket - level * count];
      if (team.rank() == 0) {
        while (arch::poll(&counters->merges_done) < level * count) {
        }
        Kokkos::memory_fence();
      }
      team.barrier();
      merger.merge_tile(team, tile, static_cast<int>(level));
      team.barrier();
      if (team.rank() == 0) {
        Kokkos::memory_fence();
        Kokkos::atomic_add(&counters->merges_done, Index{1});
      }
    }
  }
};

template <Stability Ties, class Space, class Key, class Value, class Offset, class Order>
void sort_segments_gpu(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                       Strided<Offset const> offsets, Index segments, Order const& order) {
  using Sorter = TileSorter<Ties, Key, Value, Order>;
  using Merger = RunMerger<Key, Value, Order, tile_capacity<Sorter>>;
  using Bin = BinSegments<Sorter, Offset>;
  Space const& space = context.space();

  Index const most_long = (length - 1) / tile_capacity<Sorter>;
  // The last tile reads the list for all of its slots, used or not.
  Index const most_runs = lesser(segments, length / 2) + most_long + tile_capacity<Sorter> / 2;
  Index const most_merge_tiles = most_long == 0 ? 0 : length / Merger::tile_length + most_long;
  Index const spare = most_long == 0 ? 0 : length;
  auto const [keys, values, runs, merge_tiles, counters] =
      workspace_arrays<Key, Value, ListedRun, MergeTile, BinCounters>(
          context, spare, spare, most_runs, most_merge_tiles, 1);
  HomeAndSpare<Key, Value> const data{suffixes(pairs), {{keys}, {values}}};

  arch::launch_zeroing(space, "emmer::sort::clear_bins", counters);
  for (ListedRun* const list : {static_cast<ListedRun*>(nullptr), runs}) {
    arch::launch_teams(space, "emmer::sort::bin_segments",
                       ceil_div(segments, Bin::threads * Bin::per_thread),
                       sizeof(typename Bin::Scratch),
                       Bin{offsets, segments, counters, list, merge_tiles, Merger::tile_length});
  }

  // Slots are over half full, taking a long segment's together. Each bin may end in a partial tile.
  arch::launch_teams(
      space, "emmer::sort::sort_tiles", 2 * length / tile_capacity<Sorter> + max_bins,
      Sorter::scratch_bytes,
      SortTiles<Sorter, BinTiles<Sorter>, Key, Value>{{{order}}, {counters, runs}, data});

  using Merge = MergeSegments<Merger>;
  Index const mergers =
      lesser(most_merge_tiles, arch::resident_threads(space) / 2 / Merge::threads);
  arch::launch_teams(space, "emmer::sort::merge_runs", mergers, sizeof(typename Merger::Scratch),
                     Merge{{{order}, data}, counters, merge_tiles});
}

}  // namespace emmer::detail::sorting
