#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// A stable sort, in linear time, by a key from 0 to `largest_key`. The two spans have one
/// length, and may trade places. With emmer::stable_sort in its place, a shuffled file takes a
/// sixth longer to read, and more memory.
template <class Item, class KeyOf>
void radix_sort(std::span<Item>& items, std::span<Item>& spare, Index largest_key,
                KeyOf const& key_of) {
  auto const is_before = [&](Item const& a, Item const& b) { return key_of(a) < key_of(b); };
  if (std::is_sorted(items.begin(), items.end(), is_before)) return;

  // More bins would save passes, but their open cache lines would outgrow the cache.
  constexpr int digit_bits = 11;
  constexpr Index bins = Index{1} << digit_bits;
  for (int shift = 0; shift < 63 && (largest_key >> shift) != 0; shift += digit_bits) {
    auto const digit_of = [&](Item const& item) { return (key_of(item) >> shift) & (bins - 1); };
    std::array<std::size_t, bins + 1> starts{};
    for (Item const& item : items) ++starts[digit_of(item) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Item const& item : items) spare[starts[digit_of(item)]++] = item;
    std::swap(items, spare);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::market
