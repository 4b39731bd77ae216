#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <emmer/sort.hpp>
#include <emmer/views.hpp>
#include <limits>
#include <numeric>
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

template <class T>
std::vector<T> numbers(Index count) {
  std::vector<T> all;
  all.reserve(count);
  for (Index i = 0; i < count; ++i) all.push_back(static_cast<T>(i));
  return all;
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
    using Bits =
        std::conditional_t<std::is_arithmetic_v<Key>, emmer::detail::UnsignedOfSize<sizeof(Key)>,
                           std::array<unsigned char, sizeof(Key)>>;
    return std::bit_cast<Bits>(a) < std::bit_cast<Bits>(b);
  };
  std::sort(found.begin(), found.end(), by_bits);
  std::sort(original.begin(), original.end(), by_bits);
  EXPECT_TRUE(same_bits(found, original)) << "the keys are not those that went in";
}

template <class Key, class On, class Order>
void check_bitonic(On& on, Index length, Order const& order, Placement placement = {}) {
  SCOPED_TRACE("length " + std::to_string(length));
  auto const original = random_keys<Key>(length);
  Guarded<Key> const keys(original, placement, Key(1));
  emmer::bitonic_sort(on, keys.view(), order);
  expect_sorted_permutation(keys.elements(), original, order);
}

/// Each value is its key's first place, so it shows where the key came from.
template <class Key, class Value, class On, class Order>
void check_bitonic_by_key(On& on, Index length, Order const& order, Placement key_placement = {},
                          Placement value_placement = {}) {
  SCOPED_TRACE("length " + std::to_string(length));
  auto const original = random_keys<Key>(length);
  Guarded<Key> const keys(original, key_placement, Key(1));
  Guarded<Value> const values(numbers<Value>(length), value_placement, Value(1));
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

/// Around each power of two, since vectors, registers, tiles and passes all change at those.
inline std::vector<Index> lengths_up_to(int bits) {
  std::vector<Index> lengths{0, 11, 100, 1000, 12345};
  for (int bit = 1; bit <= bits; ++bit) {
    for (int const step : {-1, 0, 1}) lengths.push_back((Index{1} << bit) + step);
  }
  return lengths;
}

enum class Pattern { random, equal, few, sorted, reversed, organ_pipe, bunched };
inline constexpr std::array patterns{Pattern::random, Pattern::equal,    Pattern::few,
                                     Pattern::sorted, Pattern::reversed, Pattern::organ_pipe,
                                     Pattern::bunched};

template <class Key>
std::vector<Key> keys_in(Pattern pattern, Index length) {
  std::vector<Key> keys = random_keys<Key>(length);
  std::vector<Key> const few = random_keys<Key>(5);
  std::mt19937_64 engine(length);
  for (Index i = 0; i < length; ++i) {
    if (pattern == Pattern::equal) keys[i] = few[0];
    if (pattern == Pattern::few) keys[i] = few[engine() % few.size()];
    if (pattern == Pattern::sorted) keys[i] = static_cast<Key>(i);
    if (pattern == Pattern::reversed) keys[i] = static_cast<Key>(length - i);
    if (pattern == Pattern::organ_pipe) keys[i] = static_cast<Key>(std::min(i, length - i));
    if (pattern == Pattern::bunched && i % 100 != 0)
      keys[i] = static_cast<Key>(static_cast<Index>(engine() % 100));
  }
  return keys;
}

/// Keys, cut into segments, and the order that a stable sort gives them.
template <class Key, class Order>
class SortCase {
 public:
  SortCase(std::vector<Key> input, Order const& order, std::vector<Index> bounds)
      : keys(std::move(input)), order(order), bounds(std::move(bounds)), origins_(keys.size()) {
    std::iota(origins_.begin(), origins_.end(), 0);
    for_each_segment([&](Index begin, Index end) {
      std::sort(origins_.begin() + begin, origins_.begin() + end, [&](Index a, Index b) {
        return precedes(order, keys[a], keys[b]) || (a < b && !precedes(order, keys[b], keys[a]));
      });
    });
  }

  SortCase(std::vector<Key> const& input, Order const& order)
      : SortCase(input, order, {0, std::ssize(input)}) {}

  template <class Value>
  std::vector<Value> values() const {
    return numbers<Value>(std::ssize(keys));
  }

  /// The keys of a stable sort must have the very bits of the reference's.
  void expect_stable(std::vector<Key> const& found) const { expect_moved(found, keys, "key"); }

  template <class Value>
  void expect_values(std::vector<Value> const& found) const {
    expect_moved(found, values<Value>(), "value");
  }

  /// Equivalent keys may differ from the reference's, within their segment.
  void expect_sorted(std::vector<Key> found) const {
    ASSERT_EQ(found.size(), keys.size());
    for_each_segment([&](Index begin, Index end) {
      expect_sorted_permutation<Key>({found.begin() + begin, found.begin() + end},
                                     {keys.begin() + begin, keys.begin() + end}, order);
      std::copy(keys.begin() + begin, keys.begin() + end, found.begin() + begin);
    });
    EXPECT_TRUE(same_bits(found, keys)) << "a key outside the segments was changed";
  }

  std::vector<Key> keys;
  Order order;
  std::vector<Index> bounds;

 private:
  void for_each_segment(auto const& visit) const {
    for (std::size_t i = 1; i < bounds.size(); ++i) visit(bounds[i - 1], bounds[i]);
  }

  template <class T>
  void expect_moved(std::vector<T> const& found, std::vector<T> const& before,
                    char const* name) const {
    ASSERT_EQ(found.size(), before.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_TRUE(same_bits(found[i], before[origins_[i]]))
          << name << " " << i << " of " << found.size();
    }
  }

  std::vector<Index> origins_;
};

inline std::vector<Index> even_bounds(Index length, Index step) {
  std::vector<Index> bounds;
  for (Index first = 0; first < length; first += step) bounds.push_back(first);
  bounds.push_back(length);
  return bounds;
}

template <class On, class Key, class Order>
void check_sort(On& on, std::vector<Key> const& input, Order const& order,
                Placement placement = {}) {
  SCOPED_TRACE("length " + std::to_string(input.size()));
  Guarded<Key> const keys(input, placement, Key(1));
  emmer::sort(on, keys.view(), order);
  expect_sorted_permutation(keys.elements(), input, order);
}

template <class On, class Key, class Order>
void check_stable_sort(On& on, std::vector<Key> const& input, Order const& order,
                       Placement placement = {}) {
  Guarded<Key> const keys(input, placement, Key(1));
  emmer::stable_sort(on, keys.view(), order);
  SortCase(input, order).expect_stable(keys.elements());
}

template <class Value, class On, class Key, class Order>
void check_sort_by_key(On& on, std::vector<Key> const& input, Order const& order,
                       Placement key_placement = {}, Placement value_placement = {}) {
  SortCase const reference(input, order);
  Guarded<Key> const keys(input, key_placement, Key(1));
  Guarded<Value> const values(reference.template values<Value>(), value_placement, Value(1));
  emmer::sort_by_key(on, keys.view(), values.view(), order);
  reference.expect_stable(keys.elements());
  reference.expect_values(values.elements());
}

}  // namespace test
