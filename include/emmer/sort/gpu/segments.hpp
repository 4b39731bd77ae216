#pragma once

// Segments, whose lengths only the device knows.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/gpu/bins.hpp"
#include "emmer/sort/gpu/rows.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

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
    Index const count = backend::uniform(counters->merge_tiles);
    if (team.index() >= count) return;
    Index const levels = backend::uniform(counters->merge_levels);
    Index const tickets =
        count * levels + (Merger::checks_boundaries ? ceil_div(count, threads) : 0);
    Index* const slot = &team.template scratch<typename Merger::Scratch>()->ticket;
    // All that one thread does alone stands in one branch. Given one at each end of the loop, AMD's
    // compiler joins the two, and the wave's other lanes go round without it.
    for (bool has_merged = false;; has_merged = true) {
      if (team.rank() == 0) *slot = next_ticket(has_merged, count, tickets);
      team.barrier();
      Index const ticket = backend::uniform(*slot);
      if (ticket >= tickets) return;
      Index const level = ticket / count;
      Index const number = ticket - level * count;
      if (Merger::checks_boundaries && level == levels) {
        undo_faults(team, {number * threads, lesser((number + 1) * threads, count)});
      } else {
        merger.merge_tile(team, tile_at(number), number, static_cast<int>(level));
      }
      team.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION MergeTile tile_at(Index number) const {
    return {tiles[number].line, backend::uniform(tiles[number].length),
            backend::uniform(tiles[number].first)};
  }

  /// A ticket after the last level stands for a tile a thread, since faults are rare.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void undo_faults(Team const& team, Range numbers) const {
    Index const mine = numbers.begin + team.rank();
    if (!team.any(mine < numbers.end && merger.words[mine].faulty_level() >= 0)) return;
    EMMER_NO_UNROLL
    for (Index number = numbers.begin; number < numbers.end; ++number)
      merger.undo_fault(team, tile_at(number), number);
  }

  /// Reports the team's last tile as done, draws another, and waits for the levels below that.
  KOKKOS_FORCEINLINE_FUNCTION Index next_ticket(bool has_merged, Index count, Index tickets) const {
    if (has_merged) {
      Kokkos::memory_fence();
      Kokkos::atomic_add(&counters->merges_done, Index{1});
    }
    Index const ticket = Kokkos::atomic_fetch_add(&counters->merge_tickets, Index{1});
    if (ticket >= tickets) return ticket;
    Index const tiles_below = ticket - ticket % count;
    while (backend::poll(&counters->merges_done) < tiles_below) {
    }
    Kokkos::memory_fence();
    return ticket;
  }
};

template <Stability Ties, class Space, class Key, class Value, class Offset, class Order>
void sort_segments_gpu(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                       Strided<Offset const> offsets, Index segments, Order const& order) {
  using Sorter = TileSorter<Ties, Key, Value, Order>;
  using Merger = RunMerger<Key, Value, Order, tile_capacity<Sorter>>;
  using Bin = BinSegments<Sorter, Offset, StopOnBadSegment<Value>>;
  Space const& space = context.space();

  Index const most_long = (length - 1) / tile_capacity<Sorter>;
  // The last tile reads the list for all of its slots, used or not.
  Index const most_runs = lesser(segments, length / 2) + most_long + tile_capacity<Sorter> / 2;
  Index const most_merge_tiles = most_long == 0 ? 0 : length / Merger::tile_length + most_long;
  Index const spare = most_long == 0 ? 0 : length;
  auto const [keys, values, runs, merge_tiles, counters] =
      workspace_arrays<Key, Value, ListedRun, MergeTile, BinCounters>(
          context, spare, spare, most_runs, most_merge_tiles, 1);
  DoubleBuffer<Key, Value> const data{suffixes(pairs), {{keys}, {values}}};
  Merger const merger{
      {order}, data, TileStatus::of(context, Merger::checks_boundaries ? most_merge_tiles : 0)};

  launch_zeroing(space, "emmer::sort::clear_bins", counters);
  for (ListedRun* const list : {static_cast<ListedRun*>(nullptr), runs}) {
    launch_teams(space, "emmer::sort::bin_segments",
                 ceil_div(segments, Bin::threads * Bin::per_thread), sizeof(typename Bin::Scratch),
                 Bin{offsets, segments, length, counters, list, merge_tiles, Merger::tile_length});
  }

  // Slots are over half full, taking a long segment's together. Each bin may end in a partial tile.
  launch_teams(space, Sorter::label, 2 * length / tile_capacity<Sorter> + max_bins,
               Sorter::scratch_bytes,
               SortTiles<Sorter, BinTiles<Sorter>, Key, Value>{{{order}}, {counters, runs}, data});

  using Merge = MergeSegments<Merger>;
  Index const mergers =
      lesser(most_merge_tiles, backend::resident_threads(space) / 2 / Merge::threads);
  launch_teams(space, "emmer::sort::merge_runs", mergers, sizeof(typename Merger::Scratch),
               Merge{merger, counters, merge_tiles});
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
