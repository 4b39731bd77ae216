#pragma once

#include <type_traits>

#include "emmer/arch/launch.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/sort/bitonic_cpu.hpp"
#include "emmer/sort/bitonic_gpu.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/order.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer::detail::sorting {

/// What keys and values must both be.
template <AnyView View>
constexpr void check_sortable() {
  static_assert(rank_of<View> == 1, "emmer: keys and values to sort must have rank 1.");
  static_assert(is_writable<View>, "emmer: keys and values to sort must not be const.");
  static_assert(std::is_trivially_copyable_v<ElementOf<View>>,
                "emmer: keys and values to sort must be trivially copyable.");
}

template <class Key, class Order>
constexpr void check_order() {
  static_assert(std::is_invocable_r_v<bool, Order const&, Key const&, Key const&>,
                "emmer: the order must be callable as const on two keys, and return a bool.");
}

inline void check_settings(char const* function, SortSettings const& settings) {
  require(settings.cpu_tile_bytes >= 1 && settings.cpu_tile_bytes <= max_cpu_tile_bytes, function,
          "SortSettings::cpu_tile_bytes is ", settings.cpu_tile_bytes, ", but must be from 1 to ",
          max_cpu_tile_bytes);
  require(settings.chunk_buffers >= 1 && settings.chunk_buffers <= max_chunk_buffers, function,
          "SortSettings::chunk_buffers is ", settings.chunk_buffers, ", but must be from 1 to ",
          max_chunk_buffers);
}

template <class Space, class Key, class Value, class Order>
void bitonic(Space const& space, SortSettings const& settings, Strided<Key> keys,
             Strided<Value> values, Index length, Order const& order) {
  if (length < 2) return;
  auto const known_order = recognized<Key>(order);
  using Items = ScalarItems<Key, Value, std::remove_const_t<decltype(known_order)>>;
  Items const items{keys, values, length, known_order};
  if constexpr (arch::is_gpu<Space>) {
    bitonic_sort_gpu(space, items);
  } else {
    bitonic_sort_cpu(space, items, settings.cpu_tile_bytes);
  }
}

}  // namespace emmer::detail::sorting
