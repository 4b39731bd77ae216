#pragma once

// The checks that the public sorts share.

#include <Kokkos_Core.hpp>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/order.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Order>
KOKKOS_FUNCTION constexpr auto check_order() {
  static_assert(!(std::is_same_v<Order, Ascending> || std::is_same_v<Order, Descending>) ||
                    std::is_invocable_v<std::less<>, Key const&, Key const&>,
                "emmer: keys that have no operator< need an order of your own.");
  static_assert(std::is_invocable_r_v<bool, Order const&, Key const&, Key const&>,
                "emmer: the order must be callable as const on two keys, and return a bool.");
}

/// What keys and values must both be. `Space` is where they are read and written.
template <class Space, int Rank, class... Views>
KOKKOS_FUNCTION constexpr auto check_sortable() {
  static_assert(Rank != 1 || ((rank_of<Views> == 1) && ...),
                "emmer: keys and values to sort must have rank 1.");
  static_assert(Rank != 2 || ((rank_of<Views> == 2) && ...),
                "emmer: sort_rows takes keys and values of rank 2.");
  static_assert((is_writable<Views> && ...), "emmer: keys and values to sort must not be const.");
  static_assert((std::is_trivially_copyable_v<ElementOf<Views>> && ...),
                "emmer: keys and values to sort must be trivially copyable.");
  static_assert(can_access<Space, Views...>,
                "emmer: keys and values must be in memory that the execution space can reach, or "
                "in host memory for the sorts that take chunks.");
}

template <class Space, int Rank, class Order, class Keys, class... Values>
auto check_arguments(char const* function, Keys const& keys, Values const&... values) {
  check_sortable<Space, Rank, Keys, Values...>();
  check_order<ElementOf<Keys>, Order>();
  require_distinct_elements(function, "the keys", keys);
  [[maybe_unused]] auto const check_values = [&](auto const& view) {
    if (keys.extent(0) != view.extent(0) || keys.extent(Rank - 1) != view.extent(Rank - 1)) {
      refuse(function, "there are ", extents_text(keys), " keys but ", extents_text(view),
             " values");
    }
    require_distinct_elements(function, "the values", view);
    require_apart(function, "keys", keys, "values", view);
  };
  (check_values(values), ...);
}

template <class Space, AnyView Indices>
constexpr auto check_indices() {
  static_assert(rank_of<Indices> == 1, "emmer: offsets and indices must have rank 1.");
  static_assert(IndexInteger<ElementOf<Indices>>,
                "emmer: offsets and indices must be 32- or 64-bit integers.");
  static_assert(can_access<Space, Indices>,
                "emmer: offsets and indices must be in memory that the execution space can reach.");
}

template <class Space, AnyView Indices, AnyView... Arrays>
auto check_permutation(Indices const& indices, Arrays const&... arrays) {
  check_indices<Space, Indices>();
  static_assert(((rank_of<Arrays> >= 1) && ...),
                "emmer: arrays to permute must have rank 1 or more.");
  static_assert(((is_writable<Arrays> && std::is_trivially_copyable_v<ElementOf<Arrays>>) && ...),
                "emmer: arrays to permute must be trivially copyable, and not const.");
  static_assert(can_access<Space, Arrays...>,
                "emmer: arrays to permute must be in memory that the execution space can reach.");
  int number = 0;
  [[maybe_unused]] auto const check = [&](auto const& array) {
    require(array.extent(0) == indices.extent(0), "permute", "there are ", indices.extent(0),
            " indices, but the first extent of array ", ++number, " is ", array.extent(0));
    require_distinct_elements("permute", "an array", array);
    require_apart("permute", "indices", indices, "an array", array);
    int other = 0;
    ((++other > number ? require_apart("permute", "an array", array, "another", arrays) : void()),
     ...);
  };
  (check(arrays), ...);
}

/// Reads device data, and so waits.
template <class Space, AnyView Keys, AnyView Offsets>
void require_segments(char const* function, Space const& space, Keys const& keys,
                      Offsets const& offsets) {
  require_ordered_offsets(function, space, "emmer::sort::validate", "the offsets", offsets,
                          extent_of(keys));
}

/// Reads device data, and so waits.
template <class Space, AnyView Indices>
void require_indices_below(char const* function, Space const& space, Indices const& indices,
                           Index limit) {
  char const* const label = "emmer::sort::validate";
  auto const places = read_only(indices);
  Index const fault = first_out_of_range(space, label, places, extent_of(indices), limit);
  if (fault == extent_of(indices)) return;
  refuse(function, "index ", fault, " is ",
         download<typename Indices::memory_space>(space, label, &places[fault]),
         ", but must be from 0 to ", limit - 1);
}

/// A chunk length of any integer type, as one from 1 to the keys' length.
template <Integer Length>
Index checked_chunk_length(char const* function, Length chunk_length, Index length) {
  require(chunk_length > 0, function, "chunk_length is ", +chunk_length,
          ", but must be at least 1");
  return std::cmp_less(+chunk_length, length) ? static_cast<Index>(chunk_length)
                                              : greater(length, 1);
}

/// run_call, with the settings checked.
template <Executor On, class Work>
auto run_sort(char const* function, On const& on, Work const& work) {
  return run_call(function, on, [&](ContextOf<On>& context) {
    check_settings(function, settings_of<SortSettings>(context));
    return work(context);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
