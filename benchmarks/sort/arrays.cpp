// Sorts of one array, against CUB on a GPU, and vqsort and libstdc++'s parallel mode on a CPU.

#include "cases.hpp"

#if defined(EMMER_WITH_CUB)
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#elif defined(EMMER_WITH_HIPCUB)
#include <hipcub/device/device_merge_sort.hpp>
#include <hipcub/device/device_radix_sort.hpp>
#endif
#ifdef EMMER_WITH_VQSORT
#include <hwy/contrib/sort/vqsort.h>
#endif
#ifdef EMMER_WITH_GNU_PARALLEL
#include <parallel/algorithm>
#endif

namespace bench {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// A comparator that no library can see through.
struct OwnLess {
  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key a, Key b) const {
    return a < b;
  }
};

/// Sorts with sort(context, resident).
template <class Key, class Sort>
Row ours(Input<Key> input, bool with_values, Sort const& sort) {
  return {"emmer", Role::ours, [=](State& state) {
            Resident<Key> const resident(input, with_values);
            emmer::Context context{Space{}};
            return resident.measure(state, [&] { sort(context, resident); });
          }};
}

#ifdef GPU_SORT_NAME

template <class Key>
Row cub_radix(Input<Key> input, bool with_values) {
  return {GPU_SORT_NAME "_radix", Role::peer, [=](State& state) {
            Resident<Key> const home(input, with_values);
            Resident<Key> const spare(input, with_values);
            auto const length = static_cast<int>(input.length);
            SortData<Key> result = home.data;
            auto const run = with_storage([&](void* storage, std::size_t& bytes, auto stream) {
              cub::DoubleBuffer<Key> keys(home.data.keys, spare.data.keys);
              cub::DoubleBuffer<U32> values(home.data.values, spare.data.values);
              using Sort = cub::DeviceRadixSort;
              int const bits = input.bits();
              auto const status =
                  with_values
                      ? Sort::SortPairs(storage, bytes, keys, values, length, 0, bits, stream)
                      : Sort::SortKeys(storage, bytes, keys, length, 0, bits, stream);
              result = {input, keys.Current(), values.Current()};
              return status;
            });
            return measure(
                state, result.work(),
                {run, [&] { return is_sorted(result, EvenStarts{length}); }, home.data.refill()});
          }};
}

Row cub_merge(Input<U32> input) {
  return {GPU_SORT_NAME "_merge", Role::peer, [=](State& state) {
            Resident<U32> const home(input);
            return home.measure(
                state, with_storage([&](void* storage, std::size_t& bytes, auto stream) {
                  return cub::DeviceMergeSort::StableSortKeys(storage, bytes, home.data.keys,
                                                              static_cast<int>(input.length),
                                                              OwnLess{}, stream);
                }));
          }};
}
#endif

#ifdef EMMER_WITH_GNU_PARALLEL
/// With values, it sorts an array of pairs, which is its fastest form. Packing them is not timed.
template <class Key>
Row gnu_parallel(Input<Key> input, bool with_values) {
  return {"gnu_parallel", Role::peer, [=](State& state) {
            Resident<Key> const home(input, with_values);
            SortData<Key> const& data = home.data;
            if (!with_values) {
              return home.measure(state, [&] {
                __gnu_parallel::stable_sort(data.keys, data.keys + input.length, OwnLess{});
              });
            }
            std::vector<std::pair<Key, U32>> pairs(input.length);
            auto const by_key = [](auto const& a, auto const& b) { return a.first < b.first; };
            auto const check = [&] {
              for (Index i = 0; i < input.length; ++i)
                std::tie(data.keys[i], data.values[i]) = pairs[i];
              return is_sorted(data, EvenStarts{input.length});
            };
            return measure(
                state, data.work(),
                {[&] { __gnu_parallel::stable_sort(pairs.begin(), pairs.end(), by_key); }, check,
                 [&, next = input]() mutable {
                   for (Index i = 0; i < input.length; ++i) pairs[i] = {next(i), i};
                   ++next.draw;
                 }});
          }};
}
#endif

template <class Key>
std::string case_name(std::string const& function, Input<Key> input) {
  return function + "/" + type_name<Key>() + "/" + name_of(input.pattern) + "/" +
         size_name(input.length);
}

template <class Key>
std::vector<Row> stable_peers([[maybe_unused]] Input<Key> input,
                              [[maybe_unused]] bool with_values) {
  std::vector<Row> rows;
#ifdef GPU_SORT_NAME
  rows.push_back(cub_radix(input, with_values));
#endif
#ifdef EMMER_WITH_GNU_PARALLEL
  rows.push_back(gnu_parallel(input, with_values));
#endif
  return rows;
}

template <class Key>
void add_sort(Input<Key> input) {
  std::vector<Row> rows;
#ifdef GPU_SORT_NAME
  rows.push_back(cub_radix(input, false));
  if constexpr (std::is_same_v<Key, U32>) {
    if (input.length <= 1 << 22) rows.push_back(cub_merge(input));
  }
#endif
#ifdef EMMER_WITH_VQSORT
  rows.push_back({"vqsort", Role::peer, [=](State& state) {
                    Resident<Key> const home(input);
                    return home.measure(state, [&] {
                      hwy::VQSort(home.data.keys, input.length, hwy::SortAscending());
                    });
                  }});
#endif
  rows.push_back(
      ours(input, false, [](auto& context, auto& home) { emmer::sort(context, home.keys); }));
  add_case(case_name("sort", input), rows);
}

template <class Key>
void add_stable_sort(Input<Key> input) {
  std::vector<Row> rows = stable_peers(input, false);
  rows.push_back(ours(input, false,
                      [](auto& context, auto& home) { emmer::stable_sort(context, home.keys); }));
  add_case(case_name("stable_sort", input), rows);
}

void add_comparator_sort(Input<U32> input) {
  std::vector<Row> rows;
#ifdef GPU_SORT_NAME
  rows.push_back(cub_merge(input));
#endif
#ifdef EMMER_WITH_GNU_PARALLEL
  rows.push_back(gnu_parallel(input, false));
#endif
  rows.push_back(ours(input, false, [](auto& context, auto& home) {
    emmer::stable_sort(context, home.keys, OwnLess{});
  }));
  add_case(case_name("comparator", input), rows);
}

template <class Key>
void add_sort_by_key(Input<Key> input) {
  std::vector<Row> rows = stable_peers(input, true);
  rows.push_back(ours(input, true, [](auto& context, auto& home) {
    emmer::sort_by_key(context, home.keys, home.values);
  }));
  add_case(case_name("sort_by_key", input), rows);
}

/// Its peers sort keys with their indices, which are numbered for them outside the timing.
void add_argsort(Input<U32> input) {
  std::vector<Row> rows = stable_peers(input, true);
  rows.push_back({"emmer", Role::ours, [=](State& state) {
                    Resident<U32> const home(input, true);
                    emmer::Context context{Space{}};
                    auto const check = [&] {
                      emmer::permute(context, home.values, home.keys);
                      return is_sorted(home.data, EvenStarts{input.length});
                    };
                    return measure(state, home.data.work(),
                                   {[&] { emmer::argsort(context, home.keys, home.values); }, check,
                                    home.data.refill()});
                  }});
  add_case(case_name("argsort", input), rows);
}

/// Moves keys into their sorted order, which is a random one. No peer has this.
void add_permute(Input<U32> input) {
  add_case(case_name("permute", input),
           {{"emmer", Role::ours, [=](State& state) {
               Resident<U32> const home(input);
               Array<U32> const order("order", input.length);
               emmer::Context context{Space{}};
               home.data.fill();
               emmer::argsort(context, home.keys, order);
               return home.measure(state, [&] { emmer::permute(context, order, home.keys); });
             }}});
}

}  // namespace

void add_array_cases(Options const& options) {
  auto const sizes = [&](std::vector<Index> const& gpu, std::vector<Index> const& cpu) {
    return sizes_or(options, on_gpu ? gpu : cpu);
  };
  for (Index const length :
       sizes({1 << 10, 1 << 15, 1 << 20, 1 << 24, 1 << 28}, {1'000'000, 10'000'000, 100'000'000})) {
    add_sort<U32>({length});
    add_sort<float>({length});
  }
  for (Index const length : sizes({1 << 26}, {1'000'000, 10'000'000, 100'000'000})) {
    add_sort<U64>({length});
    add_sort<double>({length});
  }
  for (Index const length : sizes({1 << 26}, {10'000'000}))
    add_sort<U64>({length, Pattern::under_2_24});
  for (Index const length : sizes({1 << 24, 1 << 28}, {10'000'000})) add_sort_by_key<U32>({length});
  for (Index const length : sizes({1 << 24}, {10'000'000})) {
    add_sort_by_key<double>({length});
    add_stable_sort<float>({length});
    add_argsort({length});
    add_permute({length});
    add_comparator_sort({length});
    for (Pattern const pattern : {Pattern::equal, Pattern::few, Pattern::sorted, Pattern::reversed,
                                  Pattern::organ_pipe, Pattern::bunched}) {
      add_sort<U32>({length, pattern});
      add_sort_by_key<U32>({length, pattern});
      add_comparator_sort({length, pattern});
    }
  }
  for (Index const length : sizes({3'000'000, 30'000'000}, {10'000'000})) {
    for (Pattern const pattern :
         {Pattern::uniform, Pattern::galaxy, Pattern::galaxy_nearly_in_order, Pattern::one_clump,
          Pattern::small_clumps})
      add_sort_by_key<U64>({length, pattern});
    for (Pattern const pattern : {Pattern::cells, Pattern::cells_nearly_in_order, Pattern::species})
      add_sort_by_key<U32>({length, pattern});
  }
}

}  // namespace bench
