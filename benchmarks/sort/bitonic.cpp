// The bitonic sort against the same network run one launch a pass, and the ladder of changes that
// leads from one to the other.

#include <emmer/views.hpp>
#include <vector>

#include "cases.hpp"

namespace bench {
namespace {

using Key = std::uint32_t;
using HostKeys = Kokkos::View<Key*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// One step of the network: thread i orders one pair.
struct Step {
  Key* keys;
  Index length;
  Index bit;
  Index mask;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index const lo = 2 * i - (i & (bit - 1));
    Index const hi = lo ^ mask;
    if (hi >= length) return;
    Key const a = keys[lo];
    Key const b = keys[hi];
    keys[lo] = b < a ? b : a;
    keys[hi] = b < a ? a : b;
  }
};

void sort_a_pass_at_a_time(Array<Key> const& keys, bool wait_after_each) {
  auto const length = static_cast<Index>(keys.size());
  Index const pairs = static_cast<Index>(std::bit_ceil(keys.size())) / 2;
  for (Index run = 1; run < length; run *= 2) {
    for (Index bit = run; bit > 0; bit /= 2) {
      Kokkos::parallel_for("step", Range(0, pairs),
                           Step{keys.data(), length, bit, bit == run ? 2 * bit - 1 : bit});
      if (wait_after_each) Kokkos::fence();
    }
  }
}

void add_bitonic(Index length) {
  add_case("bitonic_sort/u32/" + size_name(length),
           {{"launch_a_pass", Role::peer,
             [=](State& state) {
               Resident<Key> const home({length});
               return home.measure(state, [&] { sort_a_pass_at_a_time(home.keys, false); });
             }},
            {"emmer", Role::ours, [=](State& state) {
               Resident<Key> const home({length});
               emmer::Context context{Space{}};
               return home.measure(state, [&] { emmer::bitonic_sort(context, home.keys); });
             }}});
}

/// Each rung keeps the changes of those before it.
enum Rung : std::uint8_t {
  allocate_and_wait,
  reuse_workspace,
  no_waiting,
  pinned_memory,
  fused_passes
};

/// From host memory to host memory.
double climb(State& state, Index length, Rung rung) {
  std::vector<Key> ordinary(length);
  auto const page_locked = emmer::pinned<Key>("keys", length);
  HostKeys const host(rung >= pinned_memory ? page_locked.data() : ordinary.data(), length);
  Array<Key> const workspace("workspace", length);
  Space const space;
  auto const run = [&] {
    Array<Key> const keys = rung >= reuse_workspace ? workspace : Array<Key>("keys", length);
    Kokkos::deep_copy(space, keys, host);
    if (rung >= fused_passes) {
      emmer::bitonic_sort(space, keys);
    } else {
      sort_a_pass_at_a_time(keys, rung < no_waiting);
    }
    Kokkos::deep_copy(space, host, keys);
    space.fence();
  };
  using Host = Kokkos::DefaultHostExecutionSpace;
  SortData<Key> const data{{length}, host.data()};
  return measure(
      state, data.work(),
      {run, [&] { return is_sorted<Host>(data, EvenStarts{length}); }, [&] { data.fill<Host>(); }});
}

void add_ladder(Index length) {
  auto const row = [=](char const* name, Rung rung) {
    return Row{name, rung == allocate_and_wait ? Role::peer : Role::ours,
               [=](State& state) { return climb(state, length, rung); }};
  };
  add_case("ladder/" + size_name(length),
           {row("1_allocate_and_wait", allocate_and_wait),
            row("2_reuse_workspace", reuse_workspace), row("3_no_waiting", no_waiting),
            row("4_pinned_memory", pinned_memory), row("5_fused_passes", fused_passes)});
}

}  // namespace

void add_bitonic_cases(Options const& options) {
  for (Index const length :
       sizes_or(options, {1 << 10, 1 << 15, 100'000, 1 << 20, on_gpu ? 1 << 24 : 3'000'000}))
    add_bitonic(length);
  for (Index const length : sizes_or(options, {1 << 15, 1 << 20})) add_ladder(length);
}

}  // namespace bench
