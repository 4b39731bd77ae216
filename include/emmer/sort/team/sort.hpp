#pragma once

// Sorting inside the user's own kernel, on a Kokkos team.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/in_team.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/cpu/bitonic.hpp"
#include "emmer/sort/cpu/quicksort.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/network.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Items in a team's scratch, with a spare one after each stripe's worth against bank conflicts.
template <class Item>
struct ScratchItems {
  static constexpr int register_bits = sizeof(Item) <= 16 ? 3 : 1;

  Item* items;
  int length;
  int first = 0;
  int spacing = 1;

  KOKKOS_FORCEINLINE_FUNCTION static std::size_t bytes(Index count) {
    return (count + (count >> register_bits)) * sizeof(Item) + alignof(Item);
  }

  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return length; }
  KOKKOS_FORCEINLINE_FUNCTION Index plain_size() const { return length; }
  KOKKOS_FORCEINLINE_FUNCTION ScratchItems every(Index step, Index start) const {
    return {items, length, static_cast<int>(start), static_cast<int>(step)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Item load(Index i) const { return at(i); }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Item const& item) const { at(i) = item; }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Item& at(Index i) const {
    int const index = first + static_cast<int>(i) * spacing;
    return items[index + (index >> register_bits)];
  }
};

/// The bitonic network on `memory`, with several steps between barriers.
template <int RegisterBits, class Member, class Items, class Memory>
KOKKOS_FUNCTION void run_team_network(Member const& member, Items const& items,
                                      Memory const& memory) {
  Index const size = memory.size();
  for_each_in_team(member, ceil_div(size, 1 << RegisterBits), [&](Index number) {
    StridedItems<RegisterBits, Index> const stripe(number, {0, RegisterBits, false});
    typename Items::Item registers[1 << RegisterBits];
    stripe.load(memory, 0, Items::padding(), registers);
    EMMER_UNROLL
    for (int stage = 1; stage <= RegisterBits; ++stage) {
      merge_registers(items, registers, stripe.real(size), stage, true);
    }
    stripe.store(memory, 0, registers);
  });
  for (int stage = RegisterBits + 1; (Index{1} << (stage - 1)) < size; ++stage) {
    for_each_pass(stage, 0, RegisterBits, true, [&](NetworkPass pass) {
      for_each_in_team(member, stripes_for(size, pass, RegisterBits), [&](Index number) {
        run_stripe<RegisterBits>(items, memory, number, pass);
      });
    });
  }
}

/// In scratch if the launch left enough of it, and else where the items lie.
template <class Member, class Items>
KOKKOS_FUNCTION void sort_by_team(Member const& member, Items const& items) {
  using Item = typename Items::Item;
  using Scratch = ScratchItems<Item>;
  auto space = member.team_scratch(0);  // A copy, so that the room is free again afterwards.
  void* const room = backend::try_scratch(space, Scratch::bytes(items.size()), 0);
  if (room == nullptr) return run_team_network<Scratch::register_bits>(member, items, items);

  Scratch const scratch{aligned_for<Item>(room), static_cast<int>(items.size())};
  for_each_in_team(member, items.size(), [&](Index i) { scratch.store(i, items.load(i)); });
  run_team_network<Scratch::register_bits>(member, items, scratch);
  for_each_in_team(member, items.size(), [&](Index i) { items.store(i, scratch.load(i)); });
}

/// One thread's vectors are quicker than a CPU team's barriers.
template <class Key, class Value, class Order>
void sort_by_one_thread(ScalarItems<Key, Value, Order> const& items) {
  if constexpr (suits_quicksort<Stability::unstable, Key, Value, Order>) {
    if (items.keys.stride == 1) return Quicksort<Key, Order>::sort({items.keys.data, items.length});
  }
  bitonic_sort_cpu(CallingThread{}, items, max_cpu_tile_bytes);
}

template <class Member, class Key, class Value, class Order>
KOKKOS_FUNCTION void team_sort(Member const& member, Pairs<Key, Value> const& pairs, Index length,
                               Order const& order) {
  ScalarItems<Key, Value, KnownOrder<Key, Order>> const items{pairs.keys, pairs.values, length,
                                                              recognized<Key>(order)};
  member.team_barrier();
  if (length < 2) return;
  if (pairs.keys.stride == 0 || pairs.values.stride == 0)
    backend::stop_kernel(
        "emmer::team::sort: the keys or values have a stride of 0, and so overlap");
  if constexpr (backend::is_gpu<typename Member::execution_space>) {
    sort_by_team(member, items);
  } else {
    KOKKOS_IF_ON_HOST((if (member.team_rank() == 0) sort_by_one_thread(items);))
    member.team_barrier();
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
