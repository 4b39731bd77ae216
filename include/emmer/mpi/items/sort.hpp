#pragma once

// A sort across ranks: a local sort, exact splitters, one exchange, and a local sort of what came.

#include <Kokkos_Core.hpp>
#include <tuple>
#include <vector>

#include "emmer/core/workspace.hpp"
#include "emmer/mpi/items/moves.hpp"
#include "emmer/mpi/items/splitters.hpp"
#include "emmer/primitives/copy.hpp"
#include "emmer/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

template <class Space, class Order, class Keys, class... Values>
void sort_locally(Context<Space>& local, Order const& order, Keys const& keys,
                  Values const&... values) {
  if constexpr (sizeof...(Values) == 0) {
    emmer::stable_sort(local, keys, order);
  } else {
    emmer::sort_by_key(local, keys, values..., order);
  }
}

/// Lists the messages of an array that is sent in its own order. It returns what puts those that
/// have come in its place.
template <class Space, class Memory, class View>
auto send_in_place(Space const& space, HeldArrays<Space>& held, Exchange<Space>& exchange,
                   PlanEnds<Memory> const& plan, View const& view) {
  using T = ElementOf<View>;
  Index const count = extent_of(view);
  T* sent = view.data();
  if (strided(view).stride != 1) {
    sent = held.template take<T>(count);
    launch_element_copy(space, "emmer::mpi::pack", {sent}, read_only(view), count);
  }
  T* const received = held.template take<T>(count);
  exchange.send(plan.home.starts, sent, sizeof(T));
  exchange.receive(plan.away.starts, received, sizeof(T));
  return [=, &space] {
    launch_element_copy<Space, T>(space, "emmer::mpi::unpack", strided(view), {received}, count);
  };
}

/// A failure leaves the ranks together with the keys and values that they began with.
template <class Space, class Order, class Keys, class... Values>
void sort_across(Collective<Space> const& call, Order const& order, Keys const& keys,
                 Values const&... values) {
  using Key = ElementOf<Keys>;
  Communicator& ranks = call.ranks();
  Index const count = extent_of(keys);
  ranks.require_same((Index{sizeof(Key)} + ... + Index{sizeof(ElementOf<Values>)}),
                     "the bytes of an item");
  ranks.together(
      [&] { sorting::check_arguments<Space, 1, Order>(call.function(), keys, values...); });
  {
    HeldArrays held(call.local);
    auto splitters = ranks.make_together([&] {
      Splitters<Space, Key> made(call, held);
      sort_locally(call.local, order, keys, values...);
      return made;
    });
    if (ranks.size() == 1) return;

    PlanEnds<typename Space::memory_space> plan;
    plan.home.starts = splitters.find({read_only(keys), nullptr}, count,
                                      sorting::recognized<Key>(order), ranks.starts_of(count));
    plan.away.starts = ranks.receive_starts(plan.home.starts);
    auto& exchange = call.new_exchange();
    auto const send = [&](auto const& view) {
      return send_in_place(call.space(), held, exchange, plan, view);
    };
    auto const unpackers = ranks.make_together([&] {
      std::tuple made{send(keys), send(values)...};
      exchange.reserve(call.space());
      return made;
    });
    exchange.start(call.space());
    exchange.finish(call.space());
    std::apply([](auto const&... unpack) { (unpack(), ...); }, unpackers);
  }
  ranks.together([&] { sort_locally(call.local, order, keys, values...); });
}

template <class Space, class Keys, class Order>
PlanEnds<typename Space::memory_space> plan_sort(Collective<Space> const& call, Keys const& keys,
                                                 Index count, Order const& order) {
  using Memory = typename Space::memory_space;
  using Key = ElementOf<Keys>;
  char const* const label = "emmer::mpi::plan";
  Communicator& ranks = call.ranks();
  auto const& space = call.space();
  ranks.require_same(sizeof(Key), "the bytes of a key");
  ranks.together([&] {
    require(count >= 0 && count < PTRDIFF_MAX / ranks.size(), call.function(), "the count is ",
            count);
  });
  std::vector<Index> const wanted = ranks.starts_of(count);
  Index const total = ranks.starts_of(extent_of(keys)).back();
  ranks.require_everywhere(wanted.back() == total, "the ranks' counts add up to ", wanted.back(),
                           ", but they have ", total, " keys");

  PlanEnds<Memory> plan;
  HeldArrays held(call.local);
  auto splitters = ranks.make_together([&] {
    Splitters<Space, Key> made(call, held);
    allocate_array(space, label, plan.home.order, extent_of(keys));
    emmer::argsort(call.local, keys, plan.home.order, order);
    return made;
  });
  plan.home.starts = splitters.find({read_only(keys), plan.home.order.data()}, extent_of(keys),
                                    sorting::recognized<Key>(order), wanted);
  plan.away.starts = ranks.receive_starts(plan.home.starts);
  if (ranks.size() == 1) return plan;

  auto& exchange = call.new_exchange();
  Kokkos::View<Key*, Memory> const arrived(
      ranks.make_together([&] { return held.template take<Key>(count); }), count);
  {
    HeldArrays packed(call.local);
    ranks.together([&] {
      send_field<false>(call.local, packed, exchange, plan, keys, arrived);
      exchange.reserve(space);
    });
    exchange.start(space);
    exchange.finish(space);
  }
  ranks.together([&] {
    allocate_array(space, label, plan.away.order, count);
    emmer::argsort(call.local, arrived, plan.away.order, order);
  });
  return plan;
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
