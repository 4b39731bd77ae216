#pragma once

// How a RadixTile of keys and values reaches memory.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/radix/tile.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class T>
struct StridedStores {
  Strided<T> to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index place, T const& element) const {
    to[place] = element;
  }

  /// Calls loop(store) with a quicker way to store, if there is one.
  template <class Loop>
  KOKKOS_FORCEINLINE_FUNCTION bool try_quickly(Loop const& loop) const {
    if (to.stride == 1) loop(StridedStores{{to.data, 1}});
    return to.stride == 1;
  }
};

/// For values that are too large for scratch.
template <class T>
struct GatheringStores {
  Strided<T> from;
  Strided<T> to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index place, int origin) const {
    to[place] = from[origin];
  }

  template <class Loop>
  KOKKOS_FORCEINLINE_FUNCTION bool try_quickly(Loop const& loop) const {
    if (to.stride == 1) loop(GatheringStores{from, {to.data, 1}});
    return to.stride == 1;
  }
};

template <class Key, class Value, class Order, class Tile = RadixTile<Key, Value>>
struct PairEnds {
  Pairs<Key, Value> source;  ///< From the tile's first on.
  Pairs<Key, Value> target;
  Digit digit;

  KOKKOS_FORCEINLINE_FUNCTION unsigned digit_of(Key key) const {
    return digit.of(Coding<Key, Order>::of(key));
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_keys(int rank, int length,
                                             Key (&keys)[Tile::per_thread]) const {
    Tile::load(source.keys, rank, length, Ranking<Key, Order>::last_key(), keys);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_values(
      int rank, int length, typename Tile::Carried (&carried)[Tile::per_thread]) const {
    if constexpr (Tile::values_fit) {
      Tile::load(source.values, rank, length, typename Tile::Carried{}, carried);
    } else {
      EMMER_UNROLL
      for (int i = 0; i < Tile::per_thread; ++i) carried[i] = Tile::origin(rank, i);
    }
  }

  /// Their places count from `rank`.
  KOKKOS_FORCEINLINE_FUNCTION StridedStores<Key> key_stores(int rank) const {
    return {target.keys.from(rank)};
  }

  KOKKOS_FORCEINLINE_FUNCTION auto value_stores(int rank) const {
    if constexpr (Tile::values_fit) {
      return StridedStores<Value>{target.values.from(rank)};
    } else {
      return GatheringStores<Value>{source.values, target.values.from(rank)};
    }
  }
};

/// By a whole team.
template <class Key, class Value>
KOKKOS_FORCEINLINE_FUNCTION void copy_pairs(int rank, Pairs<Key, Value> const& source,
                                            Pairs<Key, Value> const& target, Index length) {
  for (Index i = rank; i < length; i += radix_threads) {
    Key const key = source.keys[i];
    if constexpr (has_values<Value>) target.values[i] = source.values[i];
    target.keys[i] = key;
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
