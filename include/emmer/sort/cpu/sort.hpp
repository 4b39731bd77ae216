#pragma once

// The choice among the CPU's sorts.

#include <span>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/copy.hpp"
#include "emmer/sort/cpu/drop_merge.hpp"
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

template <class Order, class Space, class Key, class Value>
void sort_numbers_stably(Context<Space>& context, DensePairs<Key, Value> data, Index length,
                         Index workers) {
  using Data = DensePairs<Key, Value>;
  using Radix = RadixSort<Key, Value, Order>;
  using Nearly = DropMerge<Key, Value, Order>;
  Index const room = length + Nearly::most_dropped(length);
  auto const [keys, values, histograms, shares] =
      workspace_arrays<Key, Value, typename Radix::Histogram, typename Nearly::Share>(
          context, room, room, workers, workers);
  auto const radix_sort = [&, all = std::span(histograms, workers)](Data part, Data spare,
                                                                    Index count) {
    if (workers > 1 && count >= lesser<Index>(length, 1 << 14))
      return Radix::sort(context.space(), all, part, spare, count);
    if (count < 2) return;
    launch_range(context.space(), "emmer::sort::radix_sort", 1,
                 [&](Index) { Radix::sort(part, spare, count); });
  };
  Data const spare{keys, {values}};
  Nearly const nearly{data, spare, spare.from(length), length, std::span(shares, workers)};
  if (!nearly.try_to_sort(context.space(), radix_sort)) radix_sort(data, spare, length);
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
  if constexpr (suits_quicksort<Ties, Key, Value, Order>) {
    if (workers > 1)
      return ParallelQuicksort<Space, Key, Order>(context, workers).sort(data.keys, length);
    launch_range(space, "emmer::sort::quicksort", 1,
                 [&](Index) { sort_on_this_thread<Ties>(data, {}, length, order); });
  } else if constexpr (is_ranked<Key, Order>) {
    sort_numbers_stably<Order>(context, data, length, workers);
  } else {
    auto const [keys, values] = workspace_arrays<Key, Value>(context, length, length);
    DensePairs<Key, Value> const spare{keys, {values}};
    if (workers > 1)
      return MergeSort<Key, Value, Order>(order).sort(space, workers, data, spare, length);
    launch_range(space, "emmer::sort::merge_sort", 1,
                 [&](Index) { sort_on_this_thread<Ties>(data, spare, length, order); });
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
