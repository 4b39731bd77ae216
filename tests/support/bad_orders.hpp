#pragma once

// Orders that are not strict weak ones, and checks that a sort keeps its elements under them.

#include <emmer/core/random_bits.hpp>

#include "support/batch_checks.hpp"

namespace test {

enum class Flaw {
  one_nan,
  many_nans,
  tolerance,
  either_digit,
  always,
  coin,
  fickle,
  seldom_fickle
};
inline constexpr std::array flaws{Flaw::one_nan,      Flaw::many_nans,    Flaw::tolerance,
                                  Flaw::either_digit, Flaw::always,       Flaw::coin,
                                  Flaw::fickle,       Flaw::seldom_fickle};

/// Keys are the numbers from 1 to `greatest`. It is `<` on those up to `last_sound`.
struct FlawedOrder {
  Flaw flaw;
  int last_sound;
  int greatest;
  unsigned* calls;

  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (a < 1 || b < 1 || a > greatest || b > greatest) Kokkos::abort("the order saw a false key");
    if (a <= last_sound && b <= last_sound) return a < b;
    switch (flaw) {
      case Flaw::one_nan:
        return a != greatest && b != greatest && a < b;
      case Flaw::many_nans:
        return a % 7 != 0 && b % 7 != 0 && a < b;
      case Flaw::tolerance:
        return a < b - 5;
      case Flaw::either_digit:
        return a % 100 < b % 100 || a / 100 < b / 100;
      case Flaw::always:
        return true;
      case Flaw::coin:
        return emmer::detail::random_bits(a * 1'000'003ULL + b) % 2 == 0;
      default:
        // The same question may get another answer.
        auto const chance = emmer::detail::random_bits(Kokkos::atomic_fetch_add(calls, 1U));
        return (a < b) != (chance % (flaw == Flaw::fickle ? 2 : 4096) == 0);
    }
  }

  template <int Words>
  KOKKOS_FUNCTION bool operator()(Record<Words> const& a, Record<Words> const& b) const {
    return (*this)(a.words[0], b.words[0]);
  }
};

/// Segments of distinct keys in a random order. Each value is its key's number.
template <class Key>
class FlawedCase {
 public:
  /// Only the last `flawed` segments meet the flaw.
  FlawedCase(Flaw flaw, std::vector<Index> const& lengths, std::size_t flawed = 1) {
    for (Index const length : lengths) bounds.push_back(bounds.back() + length);
    std::mt19937_64 engine(bounds.back());
    for (int i = 1; i <= bounds.back(); ++i) values.push_back(i);
    for (std::size_t i = 1; i < bounds.size(); ++i)
      std::shuffle(values.begin() + bounds[i - 1], values.begin() + bounds[i], engine);
    for (int const value : values) keys.emplace_back(value);
    order = {flaw, static_cast<int>(bounds[lengths.size() - flawed]),
             static_cast<int>(bounds.back()), calls_.data()};
  }

  void expect_kept(std::vector<Key> const& found) const {
    std::vector<Index> numbers;
    for (Key const& key : found) {
      numbers.push_back(static_cast<Index>(key));
      ASSERT_TRUE(same_bits(key, Key(numbers.back()))) << "a key is made of parts of two";
    }
    for (std::size_t i = 1; i < bounds.size(); ++i) {
      if (bounds[i] > order.last_sound)
        std::sort(numbers.begin() + bounds[i - 1], numbers.begin() + bounds[i]);
    }
    for (Index i = 0; i < bounds.back(); ++i)
      ASSERT_EQ(numbers[i], i + 1)
          << "flaw " << static_cast<int>(order.flaw) << ", of " << bounds.back();
  }

  void expect_kept(std::vector<Key> const& found, std::vector<int> const& found_values) const {
    expect_kept(found);
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_EQ(static_cast<Index>(found[i]), found_values[i]) << "value " << i << " left its key";
  }

  /// Checks sort(keys, values).
  template <class Sort>
  void check(Sort const& sort, Placement placement = {}) const {
    Guarded<Key> const guarded_keys(keys, placement, Key(0));
    Guarded<int> const guarded_values(values, {}, 0);
    sort(guarded_keys.view(), guarded_values.view());
    expect_kept(guarded_keys.elements(), guarded_values.elements());
  }

  std::vector<Index> bounds{0};
  std::vector<Key> keys;
  std::vector<int> values;
  FlawedOrder order{};

 private:
  /// Both the host and the device may call the order.
  Kokkos::View<unsigned, Kokkos::SharedSpace> calls_{"calls"};
};

template <class Key, class On>
void check_flawed_sort(On& on, Flaw flaw, Index length, Placement placement = {}) {
  FlawedCase<Key> const given(flaw, {length});
  given.check([&](auto const& keys,
                  auto const& values) { emmer::sort_by_key(on, keys, values, given.order); },
              placement);
}

template <class Key, class On>
void check_flawed_bitonic(On& on, Flaw flaw, Index length) {
  FlawedCase<Key> const given(flaw, {length});
  given.check([&](auto const& keys, auto const& values) {
    emmer::bitonic_sort_by_key(on, keys, values, given.order);
  });
}

/// The lengths come twice. The flaw must not disturb the first segments.
template <class Key, class On>
void check_flawed_segments(On& on, Flaw flaw, std::vector<Index> const& lengths) {
  std::vector<Index> twice = lengths;
  twice.insert(twice.end(), lengths.begin(), lengths.end());
  FlawedCase<Key> const given(flaw, twice, lengths.size());
  auto const offsets = to_device(given.bounds);
  given.check([&](auto const& keys, auto const& values) {
    emmer::segmented_sort_by_key(on, keys, values, offsets, given.order);
  });
}

template <class Key, class On>
void check_flawed_rows(On& on, Flaw flaw, Index rows, Index cols, bool left) {
  FlawedCase<Key> const given(flaw, std::vector(rows, cols), rows / 2);
  GuardedMatrix<Key> const keys(given.keys, rows, cols, left);
  GuardedMatrix<int> const values(given.values, rows, cols, false);
  emmer::sort_rows_by_key(on, keys.view(), values.view(), given.order);
  given.expect_kept(keys.elements(), values.elements());
}

template <class On>
void check_flawed_chunks(On& on, Flaw flaw, Index length, Index chunk_length) {
  FlawedCase<int> const given(flaw, {length});
  HostArray const keys(given.keys, HostMemory::strided);
  HostArray const values(given.values, HostMemory::ordinary);
  emmer::chunked_sort_by_key(on, keys.view, values.view, chunk_length, given.order);
  given.expect_kept(keys.elements(), values.elements());
}

}  // namespace test
