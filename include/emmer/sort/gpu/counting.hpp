#pragma once

// The GPU's stable sort for short arrays, where launches and chains of dependent steps cost more
// than work does. Each key has its own thread, and finds its place by counting, with binary
// searches, the keys that precede it: first in its tile, and then in all of the others.
//
// With an order that is not a strict weak one, two keys may find the same place. So each claims its
// own, and a step in which claims clash is undone.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/merge_scratch.hpp"
#include "emmer/sort/items.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

inline constexpr int counting_tile = 1024;

/// A bit for each place of the result, in global memory. The sort of the tiles clears them.
struct Claims {
  static constexpr int word_bits = 32;

  unsigned* words = nullptr;  ///< Null if there is one tile.
  Index* finished = nullptr;  ///< A count of the teams, and above it of those with a clash.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear_tile(Team const& team) const {
    constexpr int words_a_tile = counting_tile / word_bits;
    if (words == nullptr || team.rank() >= words_a_tile) return;
    words[team.index() * words_a_tile + team.rank()] = 0;
    if (team.index() == 0 && team.rank() == 0) *finished = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool claim(int place) const {
    unsigned const bit = 1U << (place % word_bits);
    return (Kokkos::atomic_fetch_or(words + place / word_bits, bit) & bit) == 0;
  }

  /// True for the last team to finish, if any has had a clash. It then sees the others' stores.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool must_undo(Team const& team, Index teams, bool has_clash) const {
    constexpr Index one_clash = Index{1} << 32;
    Index const own = 1 + (team.any(has_clash) ? one_clash : 0);
    Index all = 0;
    if (team.rank() == 0) {
      Kokkos::memory_fence();
      all = Kokkos::atomic_fetch_add(finished, own) + own;
    }
    if (!team.any(all > one_clash && all % one_clash == teams)) return false;
    Kokkos::memory_fence();
    return true;
  }
};

template <class Key, class Value, class Order>
struct CountInTile {
  using Merge = ScratchMerge<Key, Order>;
  using Handle = typename Merge::Handle;
  static constexpr char const* label = "emmer::sort::count_in_tiles";
  static constexpr int threads = counting_tile;
  static constexpr int resident_teams = 1;
  static constexpr bool tracks_origins = has_values<Value> || !Merge::keys_fit;

  struct Item {
    Handle handle;
    int origin;
  };

  struct Scratch {
    Handle handles[threads];
    std::uint16_t origins[threads];
    std::uint16_t claimants[threads];

    KOKKOS_FORCEINLINE_FUNCTION Item get(int place) const {
      return {handles[place], tracks_origins ? origins[place] : 0};
    }

    KOKKOS_FORCEINLINE_FUNCTION void put(int place, Item const& item) {
      handles[place] = item.handle;
      if constexpr (tracks_origins) origins[place] = item.origin;
    }
  };

  Pairs<Key, Value> source;
  Pairs<Key, Value> target;
  int length;
  Order order;
  Claims claims;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    if constexpr (!is_trusted<Key, Order>) claims.clear_tile(team);
    auto const first = static_cast<int>(team.index()) * threads;
    int const size = lesser(length - first, threads);
    bool const is_real = team.rank() < size;
    Scratch& scratch = *team.template scratch<Scratch>();
    int const origin = lesser(team.rank(), size - 1);
    scratch.put(team.rank(), {Merge::handle_of(source.keys[first + origin]), origin});
    team.barrier();

    // As a loop, the rounds could hand on a load from scratch, which CUDA 13.0's ptxas may forget
    // to wait for (docs/contributing.md).
    EMMER_UNROLL
    for (int width = 1; width < threads; width *= 2) {
      if (width >= size) continue;
      // A thread takes the key that is now at its rank, so that neighbours search alike.
      Item const mine = scratch.get(team.rank());
      int const place =
          is_real ? merged_place(scratch, mine.handle, team.rank(), width, size) : team.rank();
      move_to(team, scratch, place, mine);
    }

    Item const mine = scratch.get(team.rank());
    if constexpr (Merge::keys_fit) {
      if (is_real) target.keys[first + team.rank()] = mine.handle;
    } else {
      move(team, is_real, source.keys[first + mine.origin], target.keys, first + team.rank());
    }
    if constexpr (has_values<Value>) {
      move(team, is_real, source.values[first + mine.origin], target.values, first + team.rank());
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void move_to(Team const& team, Scratch& scratch, int place,
                                                  Item const& mine) {
    if constexpr (is_trusted<Key, Order>) {
      team.barrier();
      scratch.put(place, mine);
      team.barrier();
    } else {
      scratch.claimants[place] = team.rank();
      team.barrier();
      bool const has_clash = scratch.claimants[place] != team.rank();
      scratch.put(place, mine);
      if (!team.any(has_clash)) return;
      scratch.put(team.rank(), mine);
      team.barrier();
    }
  }

  /// Where the key at `place` goes when runs of `width` are merged in pairs.
  KOKKOS_FORCEINLINE_FUNCTION int merged_place(Scratch const& scratch, Handle const& key, int place,
                                               int width, int size) const {
    int const other_run = (place ^ width) & -width;
    int const end = backend::opaque(lesser(other_run + width, size));
    int passed = other_run;
    // Past the tile's end lie copies of its last key, which are safe to compare.
    auto const try_step = [&](int step) {
      bool const before = ends_before(order, Merge::key_of(scratch.handles[passed + step - 1]),
                                      Merge::key_of(key), other_run < place);
      int const next = passed + step;
      passed = before && next <= end ? next : passed;
    };
    if constexpr (sizeof(Key) <= 16) {
      EMMER_UNROLL
      for (int step = threads / 4; step > 0; step /= 2) {
        if (step < width) try_step(step);
      }
    } else {
      // A large key's order may be long, and would stand in the code a hundred times.
      EMMER_NO_UNROLL
      for (int step = width / 2; step > 0; step /= 2) try_step(step);
    }
    try_step(1);
    return (place & ~width) + passed - other_run;
  }

  /// The target may be the source, so all read each word before any writes it.
  template <class Team, class T>
  KOKKOS_FORCEINLINE_FUNCTION static void move(Team const& team, bool is_real, T const& element,
                                               Strided<T> to, int place) {
    for (int word = 0; word < backend::words_in<T>; ++word) {
      auto const bits = backend::load_word(element, word);
      team.barrier();
      if (is_real) backend::store_word(to[place], word, bits);
    }
  }
};

/// Where ranks suffice, the bitonic network sorts a tile in a fraction of the instructions.
template <class Key, class Order>
struct NetworkInTile {
  using Items = ScalarItems<Key, NoValue, Order>;
  using Rank = typename Items::Rank;
  static constexpr char const* label = "emmer::sort::network_in_tiles";
  static constexpr int threads = counting_tile;
  static constexpr int resident_teams = 1;

  /// Steps take turns at two arrays, and so need one barrier each.
  using Scratch = Rank[2 * threads];

  Pairs<Key, NoValue> source;
  Pairs<Key, NoValue> target;
  int length;
  Order order;
  Claims claims;  ///< Ranks never clash.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const first = static_cast<int>(team.index()) * threads;
    int const size = lesser(length - first, threads);
    bool const is_real = team.rank() < size;
    Rank mine =
        is_real ? Items::rank_of_key(source.keys[first + team.rank()]) : Items::greatest_rank;
    Rank* const scratch = team.template scratch<Rank>();
    int half = 0;
    EMMER_UNROLL
    for (int width = 1; width < threads; width *= 2) {
      EMMER_UNROLL
      for (int bit = threads / 2; bit > 0; bit /= 2) {
        if (bit > width || width >= size) continue;
        int const mask = bit == width ? 2 * bit - 1 : bit;
        Rank other = 0;
        if (mask < backend::shuffle_width) {
          other = team.shuffle_xor(mine, mask);
        } else {
          half ^= threads;
          scratch[half + team.rank()] = mine;
          team.barrier();
          other = scratch[half + (team.rank() ^ mask)];
        }
        mine = (team.rank() & bit) == 0 ? lesser(mine, other) : greater(mine, other);
      }
    }
    if (is_real) target.keys[first + team.rank()] = Items::key_of_rank(mine);
  }
};

/// A team places a few neighbouring keys, whose searches take nearly the same path. Each of its
/// groups searches a share of the tiles, several at once so that their loads overlap.
template <class Key, class Value, class Order>
struct CountAcrossTiles {
  using Merge = ScratchMerge<Key, Order>;
  static constexpr int keys_per_team = 32;
  static constexpr int groups = 8;
  static constexpr int threads = groups * keys_per_team;
  static constexpr int resident_teams = 4;
  static constexpr int searches = 4;

  Key const* keys;
  Value const* values;
  Pairs<Key, Value> target;
  int length;
  Order order;
  Claims claims;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    int const group = team.rank() / keys_per_team;
    int const number = static_cast<int>(team.index()) * keys_per_team + team.rank() % keys_per_team;
    int const origin = lesser(number, length - 1);
    typename Merge::Handle const mine = Merge::handle_of(keys[origin]);

    int count = 0;
    for (int first = group * counting_tile; first < length;
         first += searches * groups * counting_tile) {
      count += count_in_tiles(Merge::key_of(mine), origin, first);
    }
    int* const counts = team.template scratch<int>();
    counts[team.rank()] = count;
    team.barrier();
    [[maybe_unused]] bool has_clash = false;
    if (group == 0 && number < length) {
      EMMER_UNROLL
      for (int other = 1; other < groups; ++other)
        count += counts[other * keys_per_team + team.rank()];
      if constexpr (!is_trusted<Key, Order>) {
        count = lesser(count, length - 1);
        has_clash = !claims.claim(count);
      }
      put(count, Merge::key_of(mine), origin);
    }
    if constexpr (!is_trusted<Key, Order>) {
      if (!claims.must_undo(team, ceil_div(length, keys_per_team), has_clash)) return;
      for (int i = team.rank(); i < length; i += threads) put(i, keys[i], i);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void put(int place, Key const& key,
                                       [[maybe_unused]] int origin) const {
    target.keys[place] = key;
    if constexpr (has_values<Value>) target.values[place] = values[origin];
  }

  /// The keys that end before this one in the tile at `first`, and in the group's next few.
  KOKKOS_FORCEINLINE_FUNCTION int count_in_tiles(Key const& key, int origin, int first) const {
    int passed[searches] = {};
    auto const try_step = [&](int step) {
      EMMER_UNROLL
      for (int i = 0; i < searches; ++i) {
        int const probe = first + i * groups * counting_tile + passed[i] + step - 1;
        bool const before =
            ends_before(order, keys[lesser(probe, length - 1)], key, probe < origin);
        passed[i] += before && probe < length ? step : 0;
      }
    };
    EMMER_NO_UNROLL
    for (int step = counting_tile / 2; step > 0; step /= 2) try_step(step);
    try_step(1);
    int count = 0;
    EMMER_UNROLL
    for (int const in_tile : passed) count += in_tile;
    return count;
  }
};

template <Stability Ties, class Space, class Key, class Value, class Order>
void counting_sort_gpu(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                       Order const& order) {
  using InTile = std::conditional_t<ranks_suffice<Ties, Key, Value, Order>,
                                    NetworkInTile<Key, Order>, CountInTile<Key, Value, Order>>;
  using Across = CountAcrossTiles<Key, Value, Order>;
  Index const tiles = ceil_div(length, counting_tile);
  Pairs<Key, Value> sorted_tiles = pairs;
  Claims claims;
  if (tiles > 1) {
    auto const [keys, values, words, finished] = workspace_arrays<Key, Value, unsigned, Index>(
        context, length, length, tiles * counting_tile / Claims::word_bits, 1);
    sorted_tiles = {{keys}, {values}};
    claims = Claims{words, finished};
  }
  launch_teams(context.space(), InTile::label, tiles, sizeof(typename InTile::Scratch),
               InTile{pairs, sorted_tiles, static_cast<int>(length), order, claims});
  if (tiles == 1) return;
  launch_teams(context.space(), "emmer::sort::count_across_tiles",
               ceil_div(length, Across::keys_per_team), Across::threads * sizeof(int),
               Across{sorted_tiles.keys.data, sorted_tiles.values.data, pairs,
                      static_cast<int>(length), order, claims});
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
