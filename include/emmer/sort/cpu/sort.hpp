#pragma once

// The choice among the CPU's sorts.

#include <span>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/copy.hpp"
#include "emmer/sort/cpu/merge.hpp"
#include "emmer/sort/cpu/parallel_quicksort.hpp"
#include "emmer/sort/cpu/radix.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Space>
Index workers_for(Context<Space> const& context, Index length) {
  return clamped(length / settings_of<SortSettings>(context).cpu_keys_per_thread, 1,
                 backend::threads_of(context.space()));
}

/// A heavy sort gains from many threads once its launches are paid for, which more threads do
/// sooner: with 16, at `sixteenths` of cpu_keys_per_thread.
template <class Space>
Index workers_for_heavy(Context<Space> const& context, Index length, int sixteenths) {
  Index const keys_per_thread = settings_of<SortSettings>(context).cpu_keys_per_thread;
  int const threads = lesser(backend::threads_of(context.space()), 16);
  Index const least = lesser(2 * keys_per_thread, sixteenths * keys_per_thread / threads);
  return length < greater(least, 2) ? 1 : lesser(workers_for(context, 16 * length), length);
}

/// `spare` has room for the same length, unless the quicksort serves.
template <Stability Ties, class Key, class Value, class Order>
EMMER_HOST_INLINE void sort_on_this_thread(DensePairs<Key, Value> data,
                                           [[maybe_unused]] DensePairs<Key, Value> spare,
                                           Index length, [[maybe_unused]] Order const& order) {
  if constexpr (suits_quicksort<Ties, Key, Value, Order>) {
    Quicksort<Key, Order>::sort({data.keys, length});
  } else if constexpr (is_ranked<Key, Order>) {
    RadixSort<Key, Value, Order>::sort(data, spare, length);
  } else {
    MergeSort<Key, Value, Order>(order).sort(data, spare, length, false);
  }
}

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_dense_cpu(Context<Space>& context, DensePairs<Key, Value> data, Index length,
                    Order const& order) {
  Space const& space = context.space();
  // But for the narrowest keys, the other sorts take several times the quicksort's time a key.
  constexpr bool is_light =
      suits_quicksort<Ties, Key, Value, Order> || (is_ranked<Key, Order> && sizeof(Key) < 4);
  Index const workers = is_light
                            ? workers_for(context, length)
                            : workers_for_heavy(context, length, is_ranked<Key, Order> ? 10 : 4);
  if (workers == 1) {
    Index const room = suits_quicksort<Ties, Key, Value, Order> ? 0 : length;
    auto const [keys, values] = workspace_arrays<Key, Value>(context, room, room);
    DensePairs<Key, Value> const spare{keys, {values}};
    char const* label =
        is_ranked<Key, Order> ? "emmer::sort::radix_sort" : "emmer::sort::merge_sort";
    if (suits_quicksort<Ties, Key, Value, Order>) label = "emmer::sort::quicksort";
    launch_range(space, label, 1,
                 [&](Index) { sort_on_this_thread<Ties>(data, spare, length, order); });
  } else if constexpr (suits_quicksort<Ties, Key, Value, Order>) {
    ParallelQuicksort<Space, Key, Order>(context, workers).sort(data.keys, length);
  } else if constexpr (is_ranked<Key, Order>) {
    using Sort = RadixSort<Key, Value, Order>;
    auto const [keys, values, histograms] =
        workspace_arrays<Key, Value, typename Sort::Histogram>(context, length, length, workers);
    Sort::sort(space, std::span(histograms, workers), data, {keys, {values}}, length);
  } else {
    auto const [keys, values] = workspace_arrays<Key, Value>(context, length, length);
    MergeSort<Key, Value, Order>(order).sort(space, workers, data, {keys, {values}}, length);
  }
}

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_cpu(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
              Order const& order) {
  bool const strided = pairs.keys.stride != 1;
  HeldArrays held(context);
  Strided<Key> const keys{strided ? held.template take<Key>(length) : pairs.keys.data};
  if (strided) launch_copy(context.space(), "emmer::sort::pack_keys", keys, pairs.keys, length);
  sort_dense_cpu<Ties>(context, DensePairs<Key, Value>{keys.data, pairs.values}, length, order);
  if (strided) launch_copy(context.space(), "emmer::sort::unpack_keys", pairs.keys, keys, length);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
