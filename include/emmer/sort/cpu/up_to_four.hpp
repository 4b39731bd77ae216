#pragma once

// A stable sort of up to four keys, with no branch on them: each one's place is a count of
// comparisons.

#include "emmer/backend/compiler.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/cpu/digits.hpp"
#include "emmer/sort/items.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <int Count, class Key, class Value, class Order>
EMMER_HOST_INLINE void sort_by_counting(DensePairs<Key, Value> source,
                                        DensePairs<Key, Value> target,
                                        [[maybe_unused]] Order const& order) {
  Index places[Count] = {};
  Held<Key> keys[Count];
  Held<Value> values[Count];
  EMMER_UNROLL
  for (int j = 0; j < Count; ++j) {
    keys[j] = source.keys[j];
    values[j] = source.value(j);
    EMMER_UNROLL
    for (int i = 0; i < j; ++i) {
      bool inverted = false;
      if constexpr (is_ranked<Key, Order>) {
        inverted = code_of<Order>(keys[j]) < code_of<Order>(keys[i]);
      } else {
        inverted = order(source.keys[j], source.keys[i]);
      }
      places[i] += inverted;
      places[j] += !inverted;
    }
  }
  if constexpr (Count > 2 && !is_trusted<Key, Order>) {
    // Where the answers go round in a circle, keys share a place, and the squares add up to less.
    Index squares = 0;
    EMMER_UNROLL
    for (Index const place : places) squares += place * place;
    if (squares != (Count - 1) * Count * (2 * Count - 1) / 6) [[unlikely]] {
      EMMER_UNROLL
      for (int i = 0; i < Count; ++i) places[i] = i;
    }
  }
  EMMER_UNROLL
  for (int i = 0; i < Count; ++i) {
    target.keys[places[i]] = keys[i];
    if constexpr (has_values<Value>) target.values[places[i]] = values[i];
  }
}

/// `target` may be `source`.
template <class Key, class Value, class Order>
EMMER_HOST_INLINE void sort_up_to_four(DensePairs<Key, Value> source, DensePairs<Key, Value> target,
                                       Index length, Order const& order) {
  if (length == 4) return sort_by_counting<4>(source, target, order);
  if (length == 3) return sort_by_counting<3>(source, target, order);
  if (length == 2) return sort_by_counting<2>(source, target, order);
  if (length == 1) target.set(0, source, 0);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
