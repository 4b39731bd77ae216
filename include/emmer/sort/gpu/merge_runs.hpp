#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/gpu/boundary_check.hpp"
#include "emmer/sort/gpu/merge_scratch.hpp"
#include "emmer/sort/gpu/tiles.hpp"
#include "emmer/sort/merge_path.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Merges the sorted runs of long sequences in pairs, a tile of output a team. The levels go to and
/// fro between the user's data and the workspace, and each sequence's last one ends in the data.
template <class Key, class Value, class Order, int RunLength>
struct RunMerger : ScratchMerge<Key, Order> {
  using Merge = ScratchMerge<Key, Order>;
  using Handle = typename Merge::Handle;
  using Merge::per_thread;
  using Merge::threads;

  static constexpr int tile_length = Merge::capacity;
  static_assert(RunLength % tile_length == 0, "No tile may span two merges.");
  static constexpr int resident_teams = has_values<Value> ? 4 : 6;

  struct Scratch {
    Index splits[2];
    Index ticket;
    typename Merge::template Padded<Handle> handles;
    typename Merge::template Padded<std::conditional_t<has_values<Value>, std::uint16_t, char>>
        sources;
    typename Merge::Boundaries boundaries;
    TileCheck check;
  };

  DoubleBuffer<Key, Value> data;
  TileStatus* words;  ///< If it checks boundaries.

  /// A sequence's tiles have consecutive numbers.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void merge_tile(Team const& team, MergeTile const& tile, Index number,
                                              int level) const {
    int const levels_left = merge_levels(tile.length, RunLength) - level;
    if (levels_left <= 0) return;
    Index const width = Index{RunLength} << level;
    Index const begin = (tile.first / RunLength >> (level + 1)) * 2 * width;
    Index const a_length = lesser(width, tile.length - begin);
    Index const b_length = lesser(width, tile.length - begin - a_length);
    auto const source = data.side(levels_left % 2 == 1).line(tile.line).from(begin);
    auto const target = data.side(levels_left % 2 == 0).line(tile.line).from(tile.first);
    auto const size = static_cast<int>(lesser<Index>(tile.length - tile.first, tile_length));

    Scratch& scratch = *team.template scratch<Scratch>();
    Index const skipped = tile.first - begin;
    if (Merge::checks_boundaries && team.rank() == threads - 1) {
      scratch.check = TileCheck{words + number,
                                words + number - tile.first / tile_length,
                                level,
                                {skipped > 0, skipped + size < a_length + b_length},
                                false};
      scratch.check.start();
    }
    find_splits(team, scratch, source.keys, a_length, b_length, skipped, size);
    Index const a_first = scratch.splits[0];
    auto from_a = static_cast<int>(scratch.splits[1] - a_first);
    if constexpr (Merge::checks_boundaries) {
      if (backend::uniform(scratch.check.follows_a_fault)) return;
      // Even a faulty level writes only real keys, since the next may show them to the order.
      from_a = static_cast<int>(clamped<Index>(scratch.splits[1] - a_first, 0, size));
    }
    Index const b_shift = a_length + skipped - a_first - from_a;
    auto const source_index = [=](int place) {
      return place + (place < from_a ? a_first : b_shift);
    };

    // The usual case gets loops with no bounds and a known stride.
    Handle handles[per_thread];
    if (size == tile_length && source.keys.stride == 1) {
      Key const* const mine = source.keys.data + team.rank();
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        Index const shift = i * threads < from_a - team.rank() ? a_first : b_shift;
        handles[i] = Merge::handle_of(mine[shift + i * threads]);
      }
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) scratch.handles.striped(i, team.rank()) = handles[i];
    } else {
      for (int place = team.rank(); place < size; place += threads) {
        scratch.handles[place] = Merge::handle_of(source.keys[source_index(place)]);
      }
    }
    team.barrier();

    int sources[per_thread];
    int const reached = this->merge(scratch.handles, scratch.boundaries, 0, from_a, size,
                                    team.rank(), handles, sources);
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      scratch.handles.run(team.rank())[i] = handles[i];
      if constexpr (has_values<Value>) scratch.sources.run(team.rank())[i] = sources[i];
    }
    if (Merge::checks_boundaries &&
        Merge::misses_neighbour(scratch.boundaries, size, team.rank(), reached))
      scratch.check.report_fault();
    team.barrier();

    if (size == tile_length && target.keys.stride == 1) {
      Key* const mine = target.keys.data + team.rank();
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        mine[i * threads] = Merge::key_of(scratch.handles.striped(i, team.rank()));
      }
    } else {
      for (int place = team.rank(); place < size; place += threads) {
        target.keys[place] = Merge::key_of(scratch.handles[place]);
      }
    }
    if constexpr (has_values<Value>) {
      copy_values(team.rank(), size, target.values, [&](int place) -> Value const& {
        return source.values[source_index(scratch.sources[place])];
      });
    }
    if (Merge::checks_boundaries && team.rank() < 2) {
      scratch.check.meet_neighbour(team.rank(), scratch.splits[team.rank()]);
      if (!lies_within({scratch.splits[0], scratch.splits[1]}, scratch.splits[0] + size))
        scratch.check.report_fault();
    }
  }

  /// After the last level. If this is a sequence's first tile and a level has failed, brings that
  /// level's source back to the user's array.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void undo_fault(Team const& team, MergeTile const& tile,
                                              Index number) const {
    int const level = backend::uniform(words[number].faulty_level());
    if (level < 0) return;
    team.barrier();
    if (team.rank() == 0) words[number].fault = 0;
    if ((merge_levels(tile.length, RunLength) - level) % 2 == 0) return;
    auto const source = data.spare.line(tile.line);
    auto const target = data.original.line(tile.line);
    for (Index i = team.rank(); i < tile.length; i += threads) {
      target.keys[i] = source.keys[i];
      if constexpr (has_values<Value>) target.values[i] = source.values[i];
    }
  }

  /// Where in run a the tile's input begins and ends. Each step of a search waits for memory, so
  /// a group of lanes tries many places at once.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void find_splits(Team const& team, Scratch& scratch,
                                               Strided<Key> keys, Index a_length, Index b_length,
                                               Index skipped, int size) const {
    constexpr int probe_bits = 4;
    constexpr int lanes = 1 << probe_bits;
    if (team.rank() < greater(Team::wave_width, 2 * lanes) || !Team::waves_run_alone) {
      int const lane = team.rank() % lanes;
      int const end = team.rank() / lanes;
      Index const count = skipped + (end == 0 ? 0 : size);
      Index low = greater<Index>(count - b_length, 0);
      Index const high = lesser(count, a_length);
      int const bits =
          Kokkos::Experimental::bit_width_builtin(static_cast<std::uint64_t>(b_length));
      for (int shift = (bits - 1) / probe_bits * probe_bits; shift >= 0; shift -= probe_bits) {
        Index const probe = low + (Index{lane + 1} << shift) - 1;
        bool const from_a = probe < high && lane < lanes - 1 &&
                            !this->order(keys[a_length + count - 1 - probe], keys[probe]);
        low += Index{sum_over_lanes(team, from_a ? 1 : 0, 1, lanes)} << shift;
      }
      if (lane == 0 && end < 2) scratch.splits[end] = low;
    }
    team.barrier();
  }

  /// Small values are all loaded before any is stored, so that the loads overlap.
  template <class Source>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_values(int rank, int size, Strided<Value> target,
                                                      Source const& source) {
    if constexpr (sizeof(Value) <= 8) {
      Held<Value> values[per_thread];
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) values[i] = source(lesser(i * threads + rank, size - 1));
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        if (i * threads + rank < size) target[i * threads + rank] = values[i];
      }
    } else {
      for (int place = rank; place < size; place += threads) target[place] = source(place);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
