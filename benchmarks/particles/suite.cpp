// bin and gather, alone and in a particle-in-cell step. A case's name is work/order/items/cells.

#include <string>

#include "peers.hpp"
#include "step.hpp"

namespace bench {
namespace {

constexpr bool has_bin_peer =
#ifdef GPU_SORT_NAME
    true;
#else
    !on_gpu;
#endif

struct Cells {
  Index items;
  Index count;
  bool is_nearly_in_order;

  std::string name(std::string const& work) const {
    return work + (is_nearly_in_order ? "/nearly_in_order/" : "/scattered/") + size_name(items) +
           "/" + size_name(count);
  }

  Array<int> draw() const {
    Array<int> const cells("cells", items);
    Cells const self = *this;
    Kokkos::parallel_for(
        "draw_cells", Range(0, items), KOKKOS_LAMBDA(Index i) {
          cells(i) =
              static_cast<int>(cell_of(i, i, self.items, self.count, self.is_nearly_in_order));
        });
    return cells;
  }
};

/// Each item must lie in its cell's range, after the lower ones.
bool is_binned(Array<int> const& cells, Array<int> const& indices, Array<int> const& offsets) {
  int faults = 0;
  Kokkos::parallel_reduce(
      "is_binned", plasma::Items(0, cells.extent_int(0)),
      KOKKOS_LAMBDA(int k, int& sum) {
        int const cell = cells(indices(k));
        bool const is_inside = offsets(cell) <= k && k < offsets(cell + 1);
        sum += is_inside && (k == offsets(cell) || indices(k - 1) < indices(k)) ? 0 : 1;
      },
      faults);
  return faults == 0;
}

bool is_gathered(Array<int> const& order, plasma::Particles const& from,
                 plasma::Particles const& to) {
  int faults = 0;
  Kokkos::parallel_reduce(
      "is_gathered", Range(0, order.extent_int(0)),
      KOKKOS_LAMBDA(Index i, int& sum) {
        for (int axis = 0; axis < 3; ++axis) {
          sum += to.position[axis](i) == from.position[axis](order(i)) ? 0 : 1;
          sum += to.velocity[axis](i) == from.velocity[axis](order(i)) ? 0 : 1;
        }
        sum += to.charge(i) == from.charge(order(i)) ? 0 : 1;
      },
      faults);
  return faults == 0;
}

void add_bin(Cells const& given) {
  auto const row = [=](char const* name, Role role, auto plan) {
    return Row{name, role, [=](State& state) {
                 Array<int> const cells = given.draw();
                 Array<int> const indices("indices", given.items);
                 Array<int> const offsets("offsets", given.count + 1);
                 auto const items = static_cast<double>(given.items);
                 return measure(state, {.bytes = 8 * items + 4.0 * given.count, .keys = items},
                                {plan(cells, indices, offsets),
                                 [&] { return is_binned(cells, indices, offsets); }});
               }};
  };
  std::vector<Row> rows;
  if (has_bin_peer) rows.push_back(row(bin_peer_name, Role::peer, plan_peer_bin));
  rows.push_back(row("emmer", Role::ours, [](auto const&... views) {
    return [=, library = plasma::Emmer{}] { library.bin(views...); };
  }));
  add_case(given.name("bin"), rows);
}

/// Of seven fields of doubles, into the order that bin gives.
void add_gather(Cells const& given) {
  auto const row = [=](char const* name, Role role, auto gather) {
    return Row{name, role, [=](State& state) {
                 Array<int> const order("order", given.items);
                 plasma::Emmer const library;
                 library.bin(given.draw(), order, Array<int>("offsets", given.count + 1));
                 plasma::Particles const from(static_cast<int>(given.items));
                 plasma::Particles const to(static_cast<int>(given.items));
                 Index first = 0;
                 for (double* const field : PlainGather::fields_of(from).of)
                   fill_random(field, given.items, first++);
                 return measure(state, {.bytes = 116.0 * given.items},
                                {[&] { gather(library, order, from, to); },
                                 [&] { return is_gathered(order, from, to); }});
               }};
  };
  add_case(given.name("gather"),
           {row("plain_loop", Role::peer,
                [](auto const& /*library*/, auto const&... views) { PlainGather::run(views...); }),
            row("emmer", Role::ours,
                [](auto const& library, auto const&... views) { library.gather(views...); })});
}

void add_step(Options const& options, int side, int count) {
  std::vector<Row> rows;
  for (Peer<double> const& peer : peers_for<double>(options)) {
    if (!has_bin_peer) break;
    rows.push_back({peer.name, peer.role, [=](State& state) {
                      PeerLibrary::planner = peer.plan;
                      return time_plasma_step<PeerLibrary>(state, side, count);
                    }});
  }
  rows.push_back({"emmer", Role::ours, [=](State& state) {
                    return time_plasma_step<plasma::Emmer>(state, side, count);
                  }});
  add_case("plasma/" + size_name(count) + "/" + std::to_string(side) + "^3", rows);
}

}  // namespace

void add_cases(Options const& options) {
  std::vector<Index> const cell_counts =
      options.lengths.empty() ? std::vector<Index>{1 << 12, 1 << 18, 1 << 22} : options.lengths;
  for (Index const items : sizes_or(options, {on_gpu ? 30'000'000 : 10'000'000})) {
    if (items > 1 << 30 || std::ranges::max(cell_counts) > 1 << 30)
      throw std::invalid_argument("there may be up to 2^30 items and cells");
    for (bool const is_nearly_in_order : {false, true}) {
      for (Index const count : cell_counts) add_bin({items, count, is_nearly_in_order});
      add_gather({items, cell_counts[cell_counts.size() / 2], is_nearly_in_order});
    }
    for (int const side : {64, 128, 256}) add_step(options, side, static_cast<int>(items));
  }
}

}  // namespace bench
