// The bitonic sort against the same network run one launch a pass, the ladder of changes that
// leads from one to the other, and sort_chunks against the link's speed.

#include <algorithm>
#include <emmer/sort.hpp>
#include <emmer/views.hpp>
#include <vector>

#include "data.hpp"
#include "harness.hpp"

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

void fill_host(HostKeys const& keys) {
  Kokkos::parallel_for(
      "fill_host",
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<Index>>(
          0, static_cast<Index>(keys.size())),
      FillRandom<Key>{keys.data(), 0});
}

/// Whether each chunk is sorted, and has the keys that it started with.
bool chunks_are_sorted(Key const* keys, Index length, Index chunk_length) {
  for (Index first = 0; first < length; first += chunk_length) {
    Index const end = std::min(first + chunk_length, length);
    std::uint64_t difference = 0;
    for (Index i = first; i < end; ++i)
      difference += random_bits(keys[i]) - random_bits(random_value<Key>(i));
    if (difference != 0 || !std::is_sorted(keys + first, keys + end)) return false;
  }
  return true;
}

Work work_of(Index length) {
  return {.bytes = 2.0 * static_cast<double>(length) * sizeof(Key),
          .keys = static_cast<double>(length)};
}

template <class Sort>
double resident(State& state, Index length, Sort const& sort) {
  Array<Key> const keys("keys", length);
  return measure(
      state, work_of(length),
      {[&] { sort(keys); }, [&] { return chunks_are_sorted(on_host(keys).data(), length, length); },
       [&] { fill_random(keys.data(), length); }});
}

void add_bitonic(Index length) {
  add_case("bitonic_sort/u32/" + size_name(length),
           {{"launch_a_pass", Role::peer,
             [=](State& state) {
               return resident(state, length,
                               [](auto const& keys) { sort_a_pass_at_a_time(keys, false); });
             }},
            {"emmer", Role::ours, [=](State& state) {
               emmer::Context context{Space{}};
               return resident(state, length,
                               [&](auto const& keys) { emmer::bitonic_sort(context, keys); });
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
  return measure(state, work_of(length),
                 {run, [&] { return chunks_are_sorted(host.data(), length, length); },
                  [&] { fill_host(host); }});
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

double copy_both_ways(State& state, Index length) {
  auto const source = emmer::pinned<Key>("source", length);
  auto const target = emmer::pinned<Key>("target", length);
  Array<Key> const arriving("arriving", length);
  auto const leaving = random_array<Key>(length);
  auto const copiers = emmer::detail::arch::helper_instances(Space{}, 2);
  auto const run = [&] {
    Kokkos::deep_copy(copiers[0], arriving, source);
    Kokkos::deep_copy(copiers[1], target, leaving);
    for (auto const& copier : copiers) copier.fence();
  };
  return measure(state, work_of(length),
                 {run, [&] { return chunks_are_sorted(target.data(), length, 1); }});
}

double in_chunks(State& state, HostKeys const& keys, Index chunk_length) {
  auto const length = static_cast<Index>(keys.size());
  emmer::Context context{Space{}};
  emmer::ChunkTimes times;
  double const seconds =
      measure(state, work_of(length),
              {[&] { emmer::sort_chunks(context, keys, chunk_length, &times); },
               [&] { return chunks_are_sorted(keys.data(), length, chunk_length); },
               [&] { fill_host(keys); }});
  state.counters["in_ms"] = times.copy_in * 1e3;
  state.counters["sort_ms"] = times.sort * 1e3;
  state.counters["out_ms"] = times.copy_out * 1e3;
  return seconds;
}

void add_chunks(Index length, Index chunk_length) {
  std::vector<Row> rows;
  if (on_gpu) {
    rows.push_back({"copy_both_ways", Role::peer,
                    [=](State& state) { return copy_both_ways(state, length); }});
    rows.push_back({"emmer_pinned", Role::ours, [=](State& state) {
                      auto const keys = emmer::pinned<Key>("keys", length);
                      return in_chunks(state, HostKeys(keys.data(), length), chunk_length);
                    }});
  }
  rows.push_back({"emmer_ordinary", Role::ours, [=](State& state) {
                    std::vector<Key> keys(length);
                    return in_chunks(state, HostKeys(keys.data(), length), chunk_length);
                  }});
  add_case("sort_chunks/" + size_name(length) + "/" + size_name(chunk_length), rows);
}

}  // namespace

void add_cases(Options const& options) {
  auto const sizes_or = [&](std::vector<Index> const& usual) {
    return options.sizes.empty() ? usual : options.sizes;
  };
  for (Index const length :
       sizes_or({1 << 10, 1 << 15, 100'000, 1 << 20, on_gpu ? 1 << 24 : 3'000'000}))
    add_bitonic(length);
  for (Index const length : sizes_or({1 << 15, 1 << 20})) add_ladder(length);
  for (Index const length : sizes_or({on_gpu ? 1 << 30 : 1 << 23})) {
    if (options.lengths.empty()) add_chunks(length, std::max<Index>(length / 32, 1));
    for (Index const chunk_length : options.lengths) add_chunks(length, chunk_length);
  }
}

}  // namespace bench
