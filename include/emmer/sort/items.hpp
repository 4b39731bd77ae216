#pragma once

// The sorting networks see keys and values as a sequence of items, through a type that has:
//
//   Item                   what registers and scratch hold: a key, and its value if there is one
//   size()                 the number of items
//   load(i), store(i)      between the user's arrays and an Item
//   every(spacing, first)  a quicker load and store for evenly spaced items below plain_size()
//   padding()              what stands for the items past the end
//   padding_sorts_last     whether comparing with padding is harmless; if not, networks skip it
//   order_pair(lo, hi)     exchanges the two only if hi is strictly before lo
//   reversed(item)         the item with its lanes in reverse order, if it has several

#include <Kokkos_Core.hpp>
#include <limits>
#include <type_traits>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Holds a `T` in arrays without its default constructor, which may be missing, explicit or for the
/// host alone.
template <class T>
union Uninitialized {
  KOKKOS_FORCEINLINE_FUNCTION Uninitialized() : bytes{} {}
  KOKKOS_FORCEINLINE_FUNCTION Uninitialized(T const& from) : object(from) {}
  KOKKOS_FORCEINLINE_FUNCTION operator T const&() const { return object; }
  T object;
  unsigned char bytes[sizeof(T)];
};

template <class T>
using Held = std::conditional_t<std::is_trivially_default_constructible_v<T>, T, Uninitialized<T>>;

template <class Key, class Value>
struct KeyAndValue {
  Key key;
  Value value;
};
template <class Key>
struct KeyAndValue<Key, NoValue> {
  Key key;
};

/// One key and its value an item. Numbers in ascending or descending order are held as their ranks.
template <class Key, class Value, class Order>
struct ScalarItems {
  static constexpr bool padding_sorts_last = is_ranked<Key, Order>;
  static constexpr bool has_trusted_order = is_trusted<Key, Order>;
  static constexpr int lanes = 1;
  using Rank = SignedOfSize<greater(sizeof(Key), 4)>;
  static constexpr Rank greatest_rank = std::numeric_limits<Rank>::max();
  using Item = KeyAndValue<std::conditional_t<is_ranked<Key, Order>, Rank, Held<Key>>, Held<Value>>;

  Strided<Key> keys;
  Strided<Value> values;
  Index length;
  Order order;

  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return length; }

  KOKKOS_FORCEINLINE_FUNCTION Index plain_size() const { return length; }

  KOKKOS_FORCEINLINE_FUNCTION ScalarItems every(Index spacing, Index first) const {
    ScalarItems some = *this;
    some.keys = {&keys[first], keys.stride * spacing};
    if constexpr (has_values<Value>) some.values = {&values[first], values.stride * spacing};
    return some;
  }

  /// The key is a copy, since nvcc would cast it in memory, loading a byte at a time.
  KOKKOS_FORCEINLINE_FUNCTION static Rank rank_of_key(Key key) {
    auto const bits = backend::bit_cast<UnsignedOfSize<sizeof(Key)>>(key);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a rank is a signed number, never a character.
    return static_cast<SignedOfSize<sizeof(Key)>>(Ranking<Key, Order>::to_rank(bits));
  }

  KOKKOS_FORCEINLINE_FUNCTION static Key key_of_rank(Rank rank) {
    auto const bits = static_cast<UnsignedOfSize<sizeof(Key)>>(rank);
    return backend::bit_cast<Key>(Ranking<Key, Order>::from_rank(bits));
  }

  KOKKOS_FORCEINLINE_FUNCTION Item load(Index i) const {
    Item item{};
    if constexpr (is_ranked<Key, Order>) {
      item.key = rank_of_key(keys[i]);
    } else {
      item.key = keys[i];
    }
    if constexpr (has_values<Value>) item.value = values[i];
    return item;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Item const& item) const {
    if constexpr (is_ranked<Key, Order>) {
      keys[i] = key_of_rank(item.key);
    } else {
      keys[i] = item.key;
    }
    if constexpr (has_values<Value>) values[i] = item.value;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Item padding() {
    Item item{};
    if constexpr (is_ranked<Key, Order>) item.key = greatest_rank;
    return item;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool before(Item const& a, Item const& b) const {
    if constexpr (is_ranked<Key, Order>) {
      return a.key < b.key;
    } else {
      return order(static_cast<Key const&>(a.key), static_cast<Key const&>(b.key));
    }
  }

  /// What order_pair would leave in `mine`, given whether that is the higher of the two places.
  /// Both places ask the order, so it must be trusted.
  KOKKOS_FORCEINLINE_FUNCTION Item keep(Item const& mine, Item const& other, bool higher) const {
    if constexpr (is_ranked<Key, Order> && !has_values<Value>) {
      return {higher ? greater(mine.key, other.key) : lesser(mine.key, other.key)};
    } else {
      return EMMER_EITHER(higher ? before(mine, other) : before(other, mine), other, mine);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void order_pair(Item& lo, Item& hi) const {
    Item const old_lo = lo;
    Item const old_hi = hi;
    if constexpr (is_trusted<Key, Order>) {
      lo = keep(old_lo, old_hi, false);
      hi = keep(old_hi, old_lo, true);
    } else {
      bool const exchange = before(old_hi, old_lo);
      lo = EMMER_EITHER(exchange, old_hi, old_lo);
      hi = EMMER_EITHER(exchange, old_lo, old_hi);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Item reversed(Item const& item) { return item; }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
