#pragma once

// A stable merge sort on a CPU, for any order. Keys are contiguous here; values need not be.

#include <utility>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/launch.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/merge_path.hpp"

namespace emmer::detail::sorting {

template <class Key, class Value, class Order>
class MergeSort {
  using Data = DensePairs<Key, Value>;

 public:
  explicit MergeSort(Order const& order) : order_(order) {}

  /// Sorts `data` into itself, or into `spare`. Either way both are overwritten.
  EMMER_NO_INLINE void sort(Data data, Data spare, Index length, bool into_spare) const {
    Data const target = into_spare ? spare : data;
    if (length <= 4) return sort_few(data, target, length);
    Index const half = length / 2;
    sort(data, spare, half, !into_spare);
    sort(data.from(half), spare.from(half), length - half, !into_spare);
    merge(into_spare ? data : spare, {0, half}, {half, length}, target);
  }

  /// One round of merges, on all workers: those of each two runs between neighbouring bounds.
  /// bound(i) is where run i begins, and `length` from the last run's end on.
  template <class Space, class Bound>
  void merge_runs(Space const& space, Index workers, Data source, Data target, Index length,
                  Index runs, Bound const& bound) const {
    Index const merges = ceil_div(runs, 2);
    Index const parts = ceil_div(2 * workers, merges);
    arch::launch_tasks(
        space, "emmer::sort::merge_runs", workers, merges * parts, [&](Index task, Index) {
          auto const at = [&](Index run) { return run < runs ? bound(run) : length; };
          Index const first_run = task / parts * 2;
          Range const a{at(first_run), at(first_run + 1)};
          Range const b{a.end, at(first_run + 2)};
          Range const output = even_share(b.end - a.begin, parts, task % parts);
          Range const from_a{split(source, a, b, output.begin), split(source, a, b, output.end)};
          merge(source, {a.begin + from_a.begin, a.begin + from_a.end},
                {b.begin + output.begin - from_a.begin, b.begin + output.end - from_a.end},
                target.from(a.begin + output.begin));
        });
  }

  /// Each worker sorts a share, and rounds of merges join those.
  template <class Space>
  void sort(Space const& space, Index workers, Data data, Data spare, Index length) const {
    int const levels = ceil_log2(workers);
    arch::launch_range(space, "emmer::sort::merge_sort_shares", workers, [&](Index worker) {
      auto const [begin, end] = even_share(length, workers, worker);
      sort(data.from(begin), spare.from(begin), end - begin, levels % 2 == 1);
    });
    for (int level = 0; level < levels; ++level) {
      bool const from_spare = (levels - level) % 2 == 1;
      merge_runs(space, workers, from_spare ? spare : data, from_spare ? data : spare, length,
                 ceil_div(workers, Index{1} << level),
                 [&](Index run) { return even_share(length, workers, run << level).begin; });
    }
  }

 private:
  Index split(Data source, Range a, Range b, Index count) const {
    return merge_split(a.end - a.begin, b.end - b.begin, count, [&](Index i, Index j) {
      return order_(source.keys[b.begin + j], source.keys[a.begin + i]);
    });
  }

  /// Up to four keys, with no branch on them: each key's place is a count of comparisons.
  EMMER_HOST_INLINE void sort_few(Data source, Data target, Index length) const {
    if (length == 4) return sort_by_counting<4>(source, target);
    if (length == 3) return sort_by_counting<3>(source, target);
    if (length == 2) return sort_by_counting<2>(source, target);
    if (length == 1) target.set(0, source, 0);
  }

  template <int Count>
  EMMER_HOST_INLINE void sort_by_counting(Data source, Data target) const {
    Index places[Count] = {};
    Held<Key> keys[Count];
    Held<Value> values[Count];
    EMMER_UNROLL
    for (int j = 0; j < Count; ++j) {
      keys[j] = source.keys[j];
      values[j] = source.value(j);
      EMMER_UNROLL
      for (int i = 0; i < j; ++i) {
        bool const inverted = order_(source.keys[j], source.keys[i]);
        places[i] += inverted;
        places[j] += !inverted;
      }
    }
    EMMER_UNROLL
    for (int i = 0; i < Count; ++i) {
      target.keys[places[i]] = keys[i];
      if constexpr (has_values<Value>) target.values[places[i]] = values[i];
    }
  }

  /// Merges from both ends at once, with no branch on the keys: two chains of loads that overlap.
  /// Neither end can run out within as many steps as the shorter run has keys.
  EMMER_HOST_INLINE void merge(Data source, Range a, Range b, Data target) const {
    Key const* const keys = source.keys;
    Range output{0, a.end - a.begin + b.end - b.begin};
    for (Index steps; (steps = lesser(a.end - a.begin, b.end - b.begin)) > 0;) {
      if (steps >= 4) {  // Random runs this long are seldom apart, so the branches are predicted.
        if (!order_(keys[b.begin], keys[a.end - 1])) break;
        if (order_(keys[b.end - 1], keys[a.begin])) {
          std::swap(a, b);
          break;
        }
      }
      for (; steps > 0; --steps) {
        bool const b_first = order_(keys[b.begin], keys[a.begin]);
        target.set(output.begin++, source, pick(b_first, b.begin, a.begin));
        a.begin += !b_first;
        b.begin += b_first;
        bool const a_last = order_(keys[b.end - 1], keys[a.end - 1]);
        target.set(--output.end, source, pick(a_last, a.end, b.end) - 1);
        a.end -= a_last;
        b.end -= !a_last;
      }
    }
    for (Index i = a.begin; i < a.end; ++i) target.set(output.begin++, source, i);
    for (Index i = b.begin; i < b.end; ++i) target.set(output.begin++, source, i);
  }

  /// Compilers would turn a conditional into a branch, which random keys mispredict.
  EMMER_HOST_INLINE static Index pick(bool condition, Index if_true, Index if_false) {
    return if_false ^ ((if_true ^ if_false) & -Index{condition});
  }

  Order order_;
};

}  // namespace emmer::detail::sorting
