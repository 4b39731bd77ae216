#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <emmer/sort.hpp>
#include <emmer/views.hpp>
#include <limits>
#include <random>
#include <vector>

#include "support/arrays.hpp"

namespace test {

/// Of any size, and with no default constructor.
template <int Words>
struct Record {
  KOKKOS_FUNCTION explicit Record(Index number) {
    for (int i = 0; i < Words; ++i) words[i] = static_cast<int>(number) + i;
  }
  explicit operator Index() const { return words[Words - 1] - (Words - 1); }
  int words[Words];
};

/// Many keys are equivalent under it. It has state, which must reach the kernels.
struct ByRemainder {
  int divisor;
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a % divisor < b % divisor; }
  template <int Words>
  KOKKOS_FUNCTION bool operator()(Record<Words> const& a, Record<Words> const& b) const {
    return (*this)(a.words[0], b.words[0]);
  }
};

/// Random bits, which for floats include NaNs and denormals, mixed with the type's special values.
template <class Key>
std::vector<Key> random_keys(Index length) {
  std::mt19937_64 engine(length);
  std::vector<Key> keys;
  for (Index i = 0; i < length; ++i) {
    if constexpr (std::is_arithmetic_v<Key>) {
      using Limits = std::numeric_limits<Key>;
      auto const from_bits = [](std::uint64_t bits) {
        return std::bit_cast<Key>(static_cast<emmer::detail::UnsignedOfSize<sizeof(Key)>>(bits));
      };
      Key const special[] = {Limits::max(),
                             Limits::lowest(),
                             Limits::denorm_min(),
                             Limits::infinity(),
                             static_cast<Key>(-Limits::infinity()),
                             Limits::quiet_NaN(),
                             static_cast<Key>(-Limits::quiet_NaN()),
                             Key{0},
                             static_cast<Key>(-Key{0}),
                             from_bits(~0ULL),
                             from_bits(~0ULL >> (65 - 8 * sizeof(Key))),
                             from_bits(std::bit_cast<emmer::detail::UnsignedOfSize<sizeof(Key)>>(
                                           static_cast<Key>(-Limits::infinity())) +
                                       1ULL)};
      keys.push_back(engine() % 4 == 0 ? special[engine() % std::size(special)]
                                       : from_bits(engine()));
    } else {
      keys.emplace_back(static_cast<Index>(engine() % 1'000'000));
    }
  }
  return keys;
}

/// The contract's order, written without emmer's.
template <class Key, class Order>
bool precedes(Order const& order, Key const& a, Key const& b) {
  if constexpr (std::is_floating_point_v<Key>) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
  }
  if constexpr (std::is_same_v<Order, emmer::Ascending>) {
    return a < b;
  } else if constexpr (std::is_same_v<Order, emmer::Descending>) {
    return a > b;
  } else {
    return order(a, b);
  }
}

template <class Key, class Order>
void expect_sorted_permutation(std::vector<Key> found, std::vector<Key> original,
                               Order const& order) {
  EXPECT_TRUE(std::is_sorted(found.begin(), found.end(),
                             [&](Key const& a, Key const& b) { return precedes(order, a, b); }));
  auto const by_bits = [](Key const& a, Key const& b) {
    using Bytes = std::array<unsigned char, sizeof(Key)>;
    return std::bit_cast<Bytes>(a) < std::bit_cast<Bytes>(b);
  };
  std::sort(found.begin(), found.end(), by_bits);
  std::sort(original.begin(), original.end(), by_bits);
  EXPECT_TRUE(same_bits(found, original)) << "the keys are not those that went in";
}

template <class Key, class On, class Order>
void check_sort(On& on, Index length, Order const& order, Placement placement = {}) {
  SCOPED_TRACE("length " + std::to_string(length));
  auto const original = random_keys<Key>(length);
  Guarded<Key> const keys(original, placement, Key(1));
  emmer::bitonic_sort(on, keys.view(), order);
  expect_sorted_permutation(keys.elements(), original, order);
}

/// Each value is its key's first place, so it shows where the key came from.
template <class Key, class Value, class On, class Order>
void check_sort_by_key(On& on, Index length, Order const& order, Placement key_placement = {},
                       Placement value_placement = {}) {
  SCOPED_TRACE("length " + std::to_string(length));
  auto const original = random_keys<Key>(length);
  std::vector<Value> places;
  places.reserve(length);
  for (Index i = 0; i < length; ++i) places.push_back(static_cast<Value>(i));
  Guarded<Key> const keys(original, key_placement, Key(1));
  Guarded<Value> const values(places, value_placement, Value(1));
  emmer::bitonic_sort_by_key(on, keys.view(), values.view(), order);

  auto const found = keys.elements();
  expect_sorted_permutation(found, original, order);
  std::vector<bool> seen(length);
  Index i = 0;
  for (Value const& value : values.elements()) {
    auto const place = static_cast<Index>(value);
    ASSERT_TRUE(place >= 0 && place < length && !seen[place]) << "value " << i << " is " << place;
    ASSERT_TRUE(same_bits(original[place], found[i++])) << "value " << place << " left its key";
    seen[place] = true;
  }
}

/// `storage` has room for the keys at the given stride.
template <class On, class Order>
void check_sort_chunks(On& on, float* storage, Index length, Index stride, Index chunk_length,
                       Order const& order) {
  SCOPED_TRACE("length " + std::to_string(length) + " in chunks of " +
               std::to_string(chunk_length));
  auto const original = random_keys<float>(length * stride);
  std::copy(original.begin(), original.end(), storage);
  emmer::sort_chunks(on,
                     Kokkos::View<float*, Kokkos::LayoutStride, Kokkos::HostSpace>(
                         storage, Kokkos::LayoutStride(length, stride)),
                     chunk_length, order);
  for (Index first = 0; first < length; first += chunk_length) {
    std::vector<float> before;
    std::vector<float> after;
    for (Index i = first; i < std::min(first + chunk_length, length); ++i) {
      before.push_back(original[i * stride]);
      after.push_back(std::exchange(storage[i * stride], original[i * stride]));
    }
    expect_sorted_permutation(after, before, order);
  }
  EXPECT_TRUE(same_bits(std::vector<float>(storage, storage + length * stride), original));
}

}  // namespace test
