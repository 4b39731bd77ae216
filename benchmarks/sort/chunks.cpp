// The sorts of host data, against the link's speed.

#include <algorithm>
#include <emmer/views.hpp>

#include "cases.hpp"

namespace bench {
namespace {

using Key = std::uint32_t;
using Host = Kokkos::DefaultHostExecutionSpace;

double copy_both_ways(State& state, Index length) {
  auto const source = emmer::pinned<Key>("source", length);
  auto const target = emmer::pinned<Key>("target", length);
  Array<Key> const arriving("arriving", length);
  auto const leaving = random_array<Key>(length);
  auto const copiers = emmer::detail::backend::helper_instances(Space{}, 2);
  auto const run = [&] {
    Kokkos::deep_copy(copiers[0], arriving, source);
    Kokkos::deep_copy(copiers[1], target, leaving);
    for (auto const& copier : copiers) copier.fence();
  };
  SortData<Key> const arrived{{length}, target.data()};
  return measure(state, arrived.work(),
                 {run, [&] { return is_sorted<Host>(arrived, EvenStarts{1}); }});
}

double in_chunks(State& state, SortData<Key> const& data, Index chunk_length, bool wholly) {
  Index const length = data.input.length;
  Kokkos::View<Key*, Kokkos::HostSpace> const keys(data.keys, length);
  // Kept, since a Serial host takes far longer to make the keys than a GPU to sort them.
  data.fill<Host>();
  auto const unsorted = Kokkos::create_mirror(Kokkos::WithoutInitializing, keys);
  Kokkos::deep_copy(unsorted, keys);
  emmer::Context context{Space{}};
  emmer::ChunkTimes times;
  auto const run = [&] {
    wholly ? emmer::chunked_sort(context, keys, chunk_length, &times)
           : emmer::sort_chunks(context, keys, chunk_length, &times);
  };
  double const seconds = measure(
      state, data.work(),
      {run, [&] { return is_sorted<Host>(data, EvenStarts{wholly ? length : chunk_length}); },
       [&] { Kokkos::deep_copy(keys, unsorted); }});
  state.counters["in_ms"] = times.copy_in * 1e3;
  state.counters["sort_ms"] = times.sort * 1e3;
  state.counters["out_ms"] = times.copy_out * 1e3;
  return seconds;
}

void add_chunks(Index length, Index chunk_length) {
  std::vector<Row> rows;
  auto const add_pinned = [&](std::string const& name, Pattern pattern, bool wholly) {
    rows.push_back({name, Role::ours, [=](State& state) {
                      auto const keys = emmer::pinned<Key>("keys", length);
                      return in_chunks(state, {{length, pattern}, keys.data()}, chunk_length,
                                       wholly);
                    }});
  };
  if (on_gpu) {
    rows.push_back({"copy_both_ways", Role::peer,
                    [=](State& state) { return copy_both_ways(state, length); }});
    add_pinned("sort_chunks_pinned", Pattern::uniform, false);
    add_pinned("chunked_sort_pinned", Pattern::uniform, true);
    add_pinned("chunked_sort_pinned_few", Pattern::few, true);
  }
  for (bool const wholly : {false, true}) {
    rows.push_back(
        {wholly ? "chunked_sort_ordinary" : "sort_chunks_ordinary", Role::ours, [=](State& state) {
           std::vector<Key> keys(length);
           return in_chunks(state, {{length}, keys.data()}, chunk_length, wholly);
         }});
  }
  add_case("chunks/" + size_name(length) + "/" + size_name(chunk_length), rows);
}

}  // namespace

void add_chunk_cases(Options const& options) {
  for (Index const length : sizes_or(options, {on_gpu ? 1 << 30 : 1 << 23})) {
    if (options.lengths.empty()) add_chunks(length, std::max<Index>(length / 32, 1));
    for (Index const chunk_length : options.lengths) add_chunks(length, chunk_length);
  }
}

}  // namespace bench
