#pragma once

// Moves the rows of some fields along a plan, or back. All travel in one exchange.

#include <Kokkos_Core.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

#include "emmer/core/workspace.hpp"
#include "emmer/mpi/context.hpp"
#include "emmer/mpi/items/plan.hpp"
#include "emmer/primitives/copy.hpp"
#include "emmer/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

template <class T, int Rank>
struct WithRank : WithRank<T*, Rank - 1> {};
template <class T>
struct WithRank<T, 0> : std::type_identity<T> {};

/// Rows like those of `View`, end to end.
template <class View, class Memory>
struct PackedRows {
  using Element = ElementOf<View>;
  using Rows =
      Kokkos::View<typename WithRank<Element, rank_of<View>>::type, Kokkos::LayoutStride, Memory>;

  Kokkos::LayoutStride layout;
  bool is_like_view = true;

  PackedRows(View const& view, Index rows) {
    Index stride = 1;
    for (int axis = rank_of<View> - 1; axis >= 0; --axis) {
      layout.dimension[axis] = axis == 0 ? rows : extent_of(view, axis);
      layout.stride[axis] = stride;
      is_like_view &= extent_of(view, axis) <= 1 || stride_of(view, axis) == stride;
      stride *= extent_of(view, axis);
    }
  }

  Index row_bytes() const { return static_cast<Index>(layout.stride[0] * sizeof(Element)); }

  template <class Space>
  Rows in(HeldArrays<Space>& held) const {
    return Rows(
        held.template take<Element>(static_cast<Index>(layout.dimension[0] * layout.stride[0])),
        layout);
  }
};

/// An end's order, or else the items' own.
template <class Space, class Memory>
Kokkos::View<Index*, Memory> order_of(Space const& space, HeldArrays<Space>& held,
                                      PlanEnd<Memory> const& end) {
  if (end.order.size() > 0) return end.order;
  Kokkos::View<Index*, Memory> numbers(held.template take<Index>(end.count()), end.count());
  launch_elements(space, "emmer::mpi::number_items", end.count(),
                  WriteOwnIndex<Index>{numbers.data()});
  return numbers;
}

/// Packs one field and lists its messages. It returns what unpacks the field once they have come.
template <bool Back, class Space, class Memory, class From, class To>
auto send_field(Context<Space>& local, HeldArrays<Space>& held, Exchange<Space>& exchange,
                PlanEnds<Memory> const& plan, From const& from, To const& to) {
  PlanEnd<Memory> const& near = Back ? plan.away : plan.home;
  PlanEnd<Memory> const& far = Back ? plan.home : plan.away;
  auto const move = [&local](auto const& order, auto const& source, auto const& target) {
    if constexpr (Back) {
      emmer::scatter(local, order, source, target);
    } else {
      emmer::gather(local, order, source, target);
    }
  };

  PackedRows<From, Memory> const sent(from, near.count());
  if (near.order.size() == 0 && sent.is_like_view) {
    exchange.send(near.starts, from.data(), sent.row_bytes());
  } else {
    auto const packed = sent.in(held);
    move(order_of(local.space(), held, near), from, packed);
    exchange.send(near.starts, packed.data(), sent.row_bytes());
  }

  PackedRows<To, Memory> const received(to, far.count());
  bool const unpacks = far.order.size() > 0 || !received.is_like_view;
  auto const packed = unpacks ? received.in(held) : decltype(received.in(held)){};
  auto const order = unpacks ? order_of(local.space(), held, far) : Kokkos::View<Index*, Memory>{};
  exchange.receive(far.starts, unpacks ? packed.data() : to.data(), received.row_bytes());
  return [=] {
    if (unpacks) move(order, packed, to);
  };
}

/// `views` are a source and its target, in turn.
template <bool Back, class Space, class Memory, class... Views>
auto move_fields(Collective<Space> const& call, PlanEnds<Memory> const& plan,
                 Views const&... views) {
  static_assert(
      sizeof...(Views) > 0 && sizeof...(Views) % 2 == 0,
      "emmer: gather and scatter take a source and a target for each of one or more fields.");
  char const* const function = call.function();
  require(std::ssize(plan.home.starts) == call.ranks().size() + 1, function,
          "the plan was not made on a Context of ", call.ranks().size(), " ranks");
  Index const sent = (Back ? plan.away : plan.home).count();
  Index const received = (Back ? plan.home : plan.away).count();
  HeldArrays held(call.local);
  auto& exchange = call.new_exchange();
  auto const send = [&]<class From, class To>(std::size_t field, From const& from, To const& to) {
    sorting::check_field_types<Space, From, To>();
    bool has_like_rows = true;
    for (int axis = 1; axis < rank_of<To>; ++axis)
      has_like_rows &= from.extent(axis) == to.extent(axis);
    if (extent_of(from) != sent || extent_of(to) != received || !has_like_rows) {
      refuse(function, sent, " rows leave and ", received, " like ones arrive, but source ",
             field + 1, " is ", extents_text(from), " and its target ", extents_text(to));
    }
    sorting::require_target_apart(function, plan.home.order, 2 * field + 1, to, views...);
    return send_field<Back>(call.local, held, exchange, plan, from, to);
  };
  [&]<std::size_t... Fields>(std::index_sequence<Fields...>, auto const& all) {
    // The braces keep the fields in order.
    std::tuple const unpackers{
        send(Fields, std::get<2 * Fields>(all), std::get<2 * Fields + 1>(all))...};
    exchange.start(call.space());
    exchange.finish(call.space());
    (std::get<Fields>(unpackers)(), ...);
  }(std::make_index_sequence<sizeof...(Views) / 2>{}, std::tie(views...));
}

template <class Space, class Ranks>
PlanEnds<typename Space::memory_space> plan_route(Collective<Space> const& call,
                                                  Ranks const& ranks) {
  using Memory = typename Space::memory_space;
  char const* const label = "emmer::mpi::plan";
  auto const& space = call.space();
  int const size = call.ranks().size();
  PlanEnds<Memory> plan;
  call.ranks().together([&] {
    auto const peers = read_only(ranks);
    if (Index const fault = first_out_of_range(space, label, peers, extent_of(ranks), size);
        fault < extent_of(ranks)) {
      refuse(call.function(), "item ", fault, " is to go to rank ",
             download<Memory>(space, label, &peers[fault]), ", but there are ", size, " ranks");
    }
    allocate_array(space, label, plan.home.order, extent_of(ranks));
    HeldArrays held(call.local);
    Kokkos::View<Index*, Memory> const starts(held.template take<Index>(size + 1), size + 1);
    emmer::bin(call.local, ranks, plan.home.order, starts);
    plan.home.starts = download_all<Memory>(space, label, starts.data(), size + 1);
  });
  plan.away.starts = call.ranks().receive_starts(plan.home.starts);
  return plan;
}

}  // namespace emmer::detail::inline EMMER_ISA::distributed
