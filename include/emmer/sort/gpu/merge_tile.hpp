#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/sort/gpu/merge_scratch.hpp"
#include "emmer/sort/gpu/tiles.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The stable tile sorter, for any order. Each thread sorts its run in registers, and rounds of
/// merges join the runs of a slot. Values follow at the end, by their keys' origins.
template <class Key, class Value, class Order>
struct MergeSorter : ScratchMerge<Key, Order> {
  using Merge = ScratchMerge<Key, Order>;
  using Handle = typename Merge::Handle;
  using Merge::per_thread;
  using Merge::run_bits;
  using Merge::threads;

  static constexpr char const* label = "emmer::sort::merge_tiles";
  static constexpr int bits = ceil_log2(Merge::capacity);
  static constexpr bool tracks_origins = has_values<Value> || !Merge::keys_fit;
  static constexpr int resident_teams(bool /*regular*/) { return 4; }

  struct Scratch {
    typename Merge::template Padded<Handle> handles;
    /// Where in the tile each key was at first.
    typename Merge::template Padded<std::conditional_t<tracks_origins, std::uint16_t, char>>
        origins;
    typename Merge::Boundaries boundaries;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  template <class Team, class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void sort(Team const& team, Tile const& tile,
                                        PairLines<Key, Value> const& source,
                                        PairLines<Key, Value> const& target) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    TileTraversal<MergeSorter> const traversal(tile, team.rank());
    Handle handles[per_thread] = {};
    traversal.for_each(tile, source.keys,
                       [&](int i, Key const& key) { handles[i] = Merge::handle_of(key); });
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) scratch.handles[traversal.index(i)] = handles[i];
    team.barrier();

    sort_slots(team, scratch, tile, source.keys);

    if constexpr (Merge::keys_fit) {
      TileTraversal<MergeSorter> const traversal_back(tile, backend::opaque(team.rank()));
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) handles[i] = scratch.handles[traversal_back.index(i)];
      traversal_back.for_each(tile, target.keys, [&](int i, Key& key) { key = handles[i]; });
    } else {
      move_by_origin(team, scratch, tile, source.keys, target.keys);
    }
    if constexpr (has_values<Value>) {
      move_by_origin(team, scratch, tile, source.values, target.values);
    }
  }

  template <class Team, class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void sort_slots(Team const& team, Scratch& scratch, Tile const& tile,
                                              [[maybe_unused]] Lines<Key> source) const {
    Handle handles[per_thread];
    int origins[per_thread];
    auto const put_back = [&](int run) {
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        scratch.handles.run(run)[i] = handles[i];
        if constexpr (tracks_origins) scratch.origins.run(run)[i] = origins[i];
      }
      team.barrier();
    };

    int const run = first_run_of(team.rank(), tile.level);
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      handles[i] = scratch.handles.run(run)[i];
      origins[i] = run * per_thread + i;
    }
    int const slot_length = lesser(1 << tile.level, per_thread);
    if constexpr (tracks_origins) {
      sort_run(handles, origins, followers(tile, run * per_thread), slot_length);
    } else {
      sort_run(handles, followers(tile, run * per_thread), slot_length);
    }
    put_back(run);

    int const first = team.rank() * per_thread;
    int const slot_end = end_of(tile, first >> tile.level);
    [[maybe_unused]] bool has_fault = false;
    EMMER_NO_UNROLL
    for (int level = run_bits; level < tile.level; ++level) {
      int const width = 1 << level;
      int const begin = lesser(first & -2 * width, slot_end);
      int const end = lesser(begin + 2 * width, slot_end);
      [[maybe_unused]] int const reached =
          this->merge(scratch.handles, scratch.boundaries, begin, lesser(begin + width, slot_end),
                      end, team.rank(), handles, origins);
      if constexpr (tracks_origins) {
        EMMER_UNROLL
        for (int& origin : origins) origin = scratch.origins[origin];
      }
      team.barrier();
      if constexpr (Merge::checks_boundaries)
        has_fault |= Merge::misses_neighbour(scratch.boundaries, end, team.rank(), reached);
      put_back(team.rank());
    }
    if constexpr (Merge::checks_boundaries) {
      if (tile.level > run_bits && team.any(has_fault))
        reload_faulty_slots(team, scratch, tile, source, has_fault);
    }
  }

  /// A slot whose merges have lost keys gets them back, as they were. The others stay sorted.
  template <class Team, class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static void reload_faulty_slots(Team const& team, Scratch& scratch,
                                                              Tile const& tile, Lines<Key> source,
                                                              bool has_fault) {
    auto& is_faulty = scratch.boundaries.begins;
    int const first = team.rank() * per_thread;
    int const slot = first >> tile.level;
    is_faulty[team.rank()] = 0;
    team.barrier();
    if (has_fault) is_faulty[slot] = 1;
    team.barrier();
    if (is_faulty[slot] != 0) {
      Index const line = tile.run(slot).line;
      int const end = lesser(first + per_thread, end_of(tile, slot));
      EMMER_NO_UNROLL
      for (int i = first; i < end; ++i) {
        scratch.handles[i] = Merge::handle_of(source(line, i - (slot << tile.level)));
        if constexpr (tracks_origins) scratch.origins[i] = i;
      }
    }
    team.barrier();
  }

  /// Where slots have two runs, their second ones, which may be nearly empty, get waves to
  /// themselves.
  KOKKOS_FORCEINLINE_FUNCTION static int first_run_of(int rank, int level) {
    return level == run_bits + 1 ? rank % (threads / 2) * 2 + rank / (threads / 2) : rank;
  }

  /// Where in the tile a slot's keys end.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static int end_of(Tile const& tile, int slot) {
    return (slot << tile.level) + (slot < tile.slots ? tile.run(slot).length : 0);
  }

  /// A bit for each key of the run from `first` that follows another of the same slot.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION static unsigned followers(Tile const& tile, int first) {
    unsigned mask = 0;
    for (int start = 0; start < per_thread; start += 1 << tile.level) {
      int const end = lesser(end_of(tile, (first + start) >> tile.level) - first, per_thread);
      if (end > start) mask |= (1U << end) - (2U << start);
    }
    return mask;
  }

  /// Odd-even transposition: it exchanges only neighbours, and so is stable.
  KOKKOS_FORCEINLINE_FUNCTION void sort_run(Handle (&handles)[per_thread], unsigned followers,
                                            int rounds) const {
    EMMER_NO_UNROLL
    for (int round = 0; round < rounds; round += 2) {
      EMMER_UNROLL
      for (int start = 1; start <= 2; ++start) {
        EMMER_UNROLL
        for (int hi = start; hi < per_thread; hi += 2) {
          bool const exchange =
              (followers >> hi) % 2 == 1 && this->before(handles[hi], handles[hi - 1]);
          exchange_if(exchange, handles[hi - 1], handles[hi]);
        }
      }
    }
  }

  /// Batcher's odd-even merges take half as many exchanges, and origins settle their ties.
  KOKKOS_FORCEINLINE_FUNCTION void sort_run(Handle (&handles)[per_thread],
                                            int (&origins)[per_thread], unsigned followers,
                                            int slot_length) const {
    EMMER_UNROLL
    for (int width = 1; width < per_thread; width *= 2) {
      if (width == slot_length || followers >> width == 0) return;
      EMMER_UNROLL
      for (int gap = per_thread / 2; gap > 0; gap /= 2) {
        EMMER_UNROLL
        for (int hi = 1; hi < per_thread; ++hi) {
          int const lo = hi - gap;
          if (lo < 0 || (lo ^ hi) >= 2 * width || ((lo & gap) == 0) != (gap == width)) continue;
          bool const exchange =
              (followers >> hi) % 2 == 1 &&
              ends_before(this->order, Merge::key_of(handles[hi]), Merge::key_of(handles[lo]),
                          gap < width && origins[hi] < origins[lo]);
          exchange_if(exchange, handles[lo], handles[hi]);
          exchange_if(exchange, origins[lo], origins[hi]);
        }
      }
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void exchange_if(bool exchange, T& a, T& b) {
    T const old_a = a;
    T const old_b = b;
    a = exchange ? old_b : old_a;
    b = exchange ? old_a : old_b;
  }

  /// The target may be the source, so all read before any writes. Doing that a word at a time
  /// serves elements of any size.
  template <class Team, class Tile, class T>
  KOKKOS_FORCEINLINE_FUNCTION static void move_by_origin(Team const& team, Scratch& scratch,
                                                         Tile const& tile, Lines<T> source,
                                                         Lines<T> target) {
    EMMER_NO_UNROLL
    for (int word = 0; word < backend::words_in<T>; ++word) {
      TileTraversal<MergeSorter> const traversal(tile, backend::opaque(team.rank()));
      int distances[per_thread];
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i)
        distances[i] = scratch.origins[traversal.index(i)] - traversal.index(i);
      backend::WordOf<T> words[per_thread] = {};
      traversal.for_each(tile, source, [&](int i, T const& here) {
        words[i] = backend::load_word((&here)[distances[i] * source.stride], word);
      });
      team.barrier();
      TileTraversal<MergeSorter>(tile, backend::opaque(team.rank()))
          .for_each(tile, target,
                    [&](int i, T& here) { backend::store_word(here, word, words[i]); });
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
