#pragma once

#include <limits>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Keys and values share one lane width, so that one comparison mask serves both.
template <class Key, class Value>
using SharedLane = SignedOfSize<greater(sizeof(Key), sizeof(Value))>;

template <class Key, class Value, class Order>
inline constexpr bool fits_vectors =
    is_ranked<Key, Order> && sizeof(Value) <= 8 && is_power_of_two(sizeof(Value)) &&
    simd::native_lanes<SharedLane<Key, Value>> > 1;

/// A CPU vector of neighbouring keys, and one of their values, an item. See items.hpp.
template <class Key, class Value, class Order>
class VectorItems {
  using Lane = SharedLane<Key, Value>;

 public:
  static constexpr bool padding_sorts_last = true;
  static constexpr int lanes = simd::native_lanes<Lane>;
  using Lanes = simd::Vector<Lane>;
  using Item = KeyAndValue<Lanes, std::conditional_t<has_values<Value>, Lanes, NoValue>>;

  explicit VectorItems(ScalarItems<Key, Value, Order> const& scalars)
      : keys_(scalars.keys),
        values_(scalars.values),
        length_(scalars.length),
        whole_vectors_(keys_.stride == 1 && values_.stride == 1 ? length_ / lanes : 0) {}

  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return ceil_div(length_, lanes); }

  KOKKOS_FORCEINLINE_FUNCTION Index plain_size() const { return whole_vectors_; }

  struct Spaced {
    Key* keys;
    Value* values;
    Index first;
    Index step;
    KOKKOS_FORCEINLINE_FUNCTION Item load(Index i) const {
      return load_from(keys, values, first + i * step);
    }
    KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Item const& item) const {
      store_to(keys, values, first + i * step, item);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Spaced every(Index spacing, Index first) const {
    return {keys_.data, values_.data, first * lanes, spacing * lanes};
  }

  KOKKOS_FORCEINLINE_FUNCTION Item load(Index i) const {
    if (i >= whole_vectors_) [[unlikely]]
      return load_by_lanes(i);
    return load_from(keys_.data, values_.data, i * lanes);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Item const& item) const {
    if (i >= whole_vectors_) [[unlikely]]
      return store_by_lanes(i, item);
    store_to(keys_.data, values_.data, i * lanes, item);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Item padding() {
    Item item{};
    item.key += greatest_rank;
    return item;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void order_pair(Item& lo, Item& hi) {
    Item const a = lo;
    Item const b = hi;
    if constexpr (has_values<Value>) {
      auto const exchange = b.key < a.key;
      lo = {exchange ? b.key : a.key, exchange ? b.value : a.value};
      hi = {exchange ? a.key : b.key, exchange ? a.value : b.value};
    } else {
      lo.key = b.key < a.key ? b.key : a.key;
      hi.key = a.key < b.key ? b.key : a.key;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Item reversed(Item const& item) {
    return partners<lanes - 1>(item);
  }

  /// Orders each lane with lane ^ Mask. `Bit` is the mask's highest.
  template <int Bit, int Mask>
  KOKKOS_FORCEINLINE_FUNCTION static void order_lanes(Item& item) {
    Item const other = partners<Mask>(item);
    if constexpr (has_values<Value>) {
      Lanes const exchange =
          simd::blend_by_lane_bit<Bit, Lanes>(other.key < item.key, item.key < other.key);
      item = {exchange ? other.key : item.key, exchange ? other.value : item.value};
    } else {
      Item hi = other;
      order_pair(item, hi);
      item.key = simd::blend_by_lane_bit<Bit>(item.key, hi.key);
    }
  }

 private:
  using KeyBits = UnsignedOfSize<sizeof(Key)>;
  using ValueBits = UnsignedOfSize<sizeof(Value)>;
  using KeyRanks = simd::Vector<SignedOfSize<sizeof(Key)>, lanes>;
  static constexpr Lane greatest_rank = std::numeric_limits<Lane>::max();

  template <int Mask>
  KOKKOS_FORCEINLINE_FUNCTION static Item partners(Item item) {
    item.key = simd::shuffle_xor<Mask>(item.key);
    if constexpr (has_values<Value>) item.value = simd::shuffle_xor<Mask>(item.value);
    return item;
  }

  template <class KeyData, class ValueData>
  KOKKOS_FORCEINLINE_FUNCTION static Item load_from(KeyData const* keys, ValueData const* values,
                                                    Index first) {
    Item item{};
    auto const ranks =
        Ranking<Key, Order>::to_rank(simd::load<simd::Vector<KeyBits, lanes>>(keys + first));
    item.key = simd::convert<Lanes>(simd::convert<KeyRanks>(ranks));
    if constexpr (has_values<Value>) {
      item.value = simd::convert<Lanes>(simd::load<simd::Vector<ValueBits, lanes>>(values + first));
    }
    return item;
  }

  template <class KeyData, class ValueData>
  KOKKOS_FORCEINLINE_FUNCTION static void store_to(KeyData* keys, ValueData* values, Index first,
                                                   Item const& item) {
    auto const ranks = simd::convert<simd::Vector<KeyBits, lanes>>(item.key);
    simd::store(keys + first, Ranking<Key, Order>::from_rank(ranks));
    if constexpr (has_values<Value>) {
      simd::store(values + first, simd::convert<simd::Vector<ValueBits, lanes>>(item.value));
    }
  }

  // The last vector, and every vector of strided data, go through small arrays.

  KOKKOS_FUNCTION int real_lanes(Index i) const {
    return static_cast<int>(lesser<Index>(length_ - i * lanes, lanes));
  }

  KOKKOS_FUNCTION EMMER_NO_INLINE Item load_by_lanes(Index i) const {
    KeyBits keys[lanes] = {};
    ValueBits values[lanes] = {};
    for (int lane = 0; lane < real_lanes(i); ++lane) {
      keys[lane] = simd::load<KeyBits>(&keys_[i * lanes + lane]);
      if constexpr (has_values<Value>) {
        values[lane] = simd::load<ValueBits>(&values_[i * lanes + lane]);
      }
    }
    Item item = load_from(keys, values, 0);
    for (int lane = real_lanes(i); lane < lanes; ++lane) item.key[lane] = greatest_rank;
    return item;
  }

  KOKKOS_FUNCTION EMMER_NO_INLINE void store_by_lanes(Index i, Item item) const {
    KeyBits keys[lanes] = {};
    ValueBits values[lanes] = {};
    store_to(keys, values, 0, item);
    for (int lane = 0; lane < real_lanes(i); ++lane) {
      simd::store(&keys_[i * lanes + lane], keys[lane]);
      if constexpr (has_values<Value>) simd::store(&values_[i * lanes + lane], values[lane]);
    }
  }

  Strided<Key> keys_;
  Strided<Value> values_;
  Index length_;
  Index whole_vectors_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
