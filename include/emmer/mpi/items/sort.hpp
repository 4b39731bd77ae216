#pragma once

// A sort across ranks: a local sort, exact splitters, one exchange, and a merge of what came.

#include <Kokkos_Core.hpp>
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

/// Lists the messages of an array that is sent in its own order. It returns where they will come.
template <class Space, class Memory, class T>
Strided<T> send_in_order(Space const& space, HeldArrays<Space>& held, Exchange<Space>& exchange,
                         PlanEnds<Memory> const& plan, Strided<T> array) {
  if constexpr (!sorting::has_values<T>) {
    return {};
  } else {
    Index const count = plan.home.count();
    Strided<T> const sent{array.stride == 1 ? array.data : held.template take<T>(count)};
    if (array.stride != 1) sorting::launch_copy(space, "emmer::mpi::pack", sent, array, count);
    Strided<T> const received{held.template take<T>(count)};
    exchange.send(plan.home.starts, sent.data, sizeof(T));
    exchange.receive(plan.away.starts, received.data, sizeof(T));
    return received;
  }
}

/// Puts the runs that have come in their place, and tells whether it has joined them on the way. A
/// GPU's sort of numbers makes fewer passes than many ranks' merges would.
template <class Space, class Key, class Value, class Order>
bool unpack_runs(Context<Space>& local, std::vector<Index> const& starts,
                 sorting::Pairs<Key, Value> const& from, sorting::Pairs<Key, Value> const& to,
                 Order const& order) {
  if constexpr (!backend::is_gpu<Space>) {
    sorting::SortedRuns<Key, Value, Order> const runs(starts, order);
    if (to.keys.stride == 1 && runs.pays()) {
      runs.join(local, {from.keys.data, from.values}, {to.keys.data, to.values});
      return true;
    }
  }
  sorting::launch_copy(local.space(), "emmer::mpi::unpack", to, from, starts.back());
  return false;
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
  bool is_sorted = false;
  {
    HeldArrays held(call.local);
    auto splitters = ranks.make_together([&] {
      Splitters<Space, Key> made(call, held);
      sort_locally(call.local, order, keys, values...);
      return made;
    });
    if (ranks.size() == 1) return;

    auto const known_order = sorting::recognized<Key>(order);
    PlanEnds<typename Space::memory_space> plan;
    plan.home.starts =
        splitters.find({read_only(keys), nullptr}, count, known_order, ranks.starts_of(count));
    if (ranks.range_of(count - plan.home.count_of(ranks.rank())).end == 0) return;
    plan.away.starts = ranks.receive_starts(plan.home.starts);
    auto& exchange = call.new_exchange();
    auto const own = sorting::pairs_of(keys, values...);
    auto const arrived = ranks.make_together([&] {
      decltype(own) made{send_in_order(call.space(), held, exchange, plan, own.keys),
                         send_in_order(call.space(), held, exchange, plan, own.values)};
      exchange.reserve(call.space());
      return made;
    });
    exchange.start(call.space());
    exchange.finish(call.space());
    is_sorted = unpack_runs(call.local, plan.away.starts, arrived, own, known_order);
  }
  ranks.together([&] {
    if (!is_sorted) sort_locally(call.local, order, keys, values...);
  });
}

/// The stable order of the runs that have come. It may overwrite their keys.
template <class Space, class Key, class Memory, class Order>
void order_runs(Context<Space>& local, Kokkos::View<Key*, Memory> const& keys,
                PlanEnd<Memory> const& end, Order const& order) {
  if constexpr (!backend::is_gpu<Space>) {
    sorting::SortedRuns<Key, Index, Order> const runs(end.starts, order);
    if (runs.pays()) {
      HeldArrays held(local);
      auto const numbers = order_of(local.space(), held, PlanEnd<Memory>{{}, end.starts});
      runs.join(local, {keys.data(), strided(numbers)},
                {held.template take<Key>(end.count()), strided(end.order)});
      return;
    }
  }
  emmer::argsort(local, keys, end.order, order);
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
    order_runs(call.local, arrived, plan.away, sorting::recognized<Key>(order));
  });
  return plan;
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
