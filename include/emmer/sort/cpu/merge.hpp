#pragma once

// A stable merge sort on a CPU, for any order. Keys are contiguous here; values need not be.
//
// A step of a merge has no branch on the keys, and so waits for the step before. Two merges at a
// time, each from both ends, give four such chains that overlap.
//
// With an order that is not a strict weak one, two ends or two workers may take the same key. A
// merge leaves its source whole, so where that has happened the runs are copied as they are.

#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/cpu/up_to_four.hpp"
#include "emmer/sort/merge_path.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Value, class Order>
class MergeSort {
  using Data = DensePairs<Key, Value>;

 public:
  explicit MergeSort(Order const& order) : order_(order) {}

  /// Sorts `data` into itself, or into `spare`. Either way both are overwritten.
  EMMER_NO_INLINE void sort(Data data, Data spare, Index length, bool into_spare) const {
    if (length <= cached_length) return sort_in_cache(data, spare, length, into_spare);
    Index const half = round_up(length / 2, cached_length);
    sort(data, spare, half, !into_spare);
    sort(data.from(half), spare.from(half), length - half, !into_spare);
    merge(into_spare ? data : spare, {0, half}, {half, length}, into_spare ? spare : data);
  }

  /// One round of merges, on all workers: those of each two runs between neighbouring bounds.
  /// bound(i) is where run i begins, and `length` from the last run's end on.
  template <class Space, class Bound>
  void merge_runs(Space const& space, Index workers, Data source, Data target, Index length,
                  Index runs, Bound const& bound) const {
    Index const merges = ceil_div(runs, 2);
    Index const parts = ceil_div(lesser(2 * workers, most_parts), merges);
    Range taken[2 * most_parts];  // Of each part's first run, where merges have several parts.
    launch_tasks(space, "emmer::sort::merge_runs", workers, merges * parts, [&](Index task, Index) {
      auto const at = [&](Index run) { return run < runs ? bound(run) : length; };
      Index const first_run = task / parts * 2;
      Range const a{at(first_run), at(first_run + 1)};
      Range const b{a.end, at(first_run + 2)};
      Range const output = even_share(b.end - a.begin, parts, task % parts);
      Range const from_a{split(source, a, b, output.begin), split(source, a, b, output.end)};
      Range const from_b{output.begin - from_a.begin, output.end - from_a.end};
      bool const is_valid = from_a.begin <= from_a.end && from_b.begin <= from_b.end;
      if (parts > 1) taken[task] = is_valid ? from_a : Range{-1, -2};
      if (!is_valid) return;
      merge(source, {a.begin + from_a.begin, a.begin + from_a.end},
            {b.begin + from_b.begin, b.begin + from_b.end}, target.from(a.begin + output.begin));
    });
    for (Index task = 1; parts > 1 && task < merges * parts; ++task) {
      if (task % parts != 0 && taken[task].begin != taken[task - 1].end)
        return copy_runs(source, {0, length}, {}, target);
    }
  }

  /// Each worker sorts a share, and rounds of merges join those.
  template <class Space>
  void sort(Space const& space, Index workers, Data data, Data spare, Index length) const {
    int const levels = ceil_log2(workers);
    launch_range(space, "emmer::sort::merge_sort_shares", workers, [&](Index worker) {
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
  static constexpr Index cached_length = 1024;
  static constexpr Index most_parts = 512;

  /// What is left of two runs. The ends of a, and those of the output, follow from the ends of b
  /// and the number of steps, so a chain takes one register.
  struct Merge {
    Range b;
    Range sums;   ///< Of the two runs' beginnings, and of their ends.
    Index shift;  ///< From those to the ends of the output.

    Merge(Range first, Range second, Index place)
        : b(second), sums{first.begin + b.begin, first.end + b.end}, shift(place - sums.begin) {}

    Range a() const { return {sums.begin - b.begin, sums.end - b.end}; }

    /// Neither end can run out within as many steps as the shorter run has keys.
    Index safe_steps() const { return lesser(a().end - a().begin, b.end - b.begin); }
  };

  /// Runs of a power of two give every merge of a level but the last the same number of steps.
  EMMER_HOST_INLINE void sort_in_cache(Data data, Data spare, Index length, bool into_spare) const {
    bool const starts_in_spare = into_spare != (merge_levels(greater(length, 1), 4) % 2 == 1);
    Data source = starts_in_spare ? spare : data;
    Data target = starts_in_spare ? data : spare;
    for (Index first = 0; first < length; first += 4)
      sort_up_to_four(data.from(first), source.from(first), lesser(length - first, 4), order_);
    for (Index run = 4; run < length; run *= 2, std::swap(source, target)) {
      auto const runs_from = [&](Index first) {
        Index const middle = lesser(first + run, length);
        return Merge({first, middle}, {middle, lesser(middle + run, length)}, first);
      };
      Index first = 0;
      for (; first + 4 * run <= length; first += 4 * run) {
        Merge low = runs_from(first);
        Merge high = runs_from(first + 2 * run);
        advance(source, target, run, low, high);
        if (low.b.begin != low.b.end || high.b.begin != high.b.end) [[unlikely]]
          copy_runs(source, {first, first + 4 * run}, {}, target.from(first));
      }
      for (; first < length; first += 2 * run) {
        if (!finish(source, target, runs_from(first))) [[unlikely]]
          copy_runs(source, {first, lesser(first + 2 * run, length)}, {}, target.from(first));
      }
    }
  }

  Index split(Data source, Range a, Range b, Index count) const {
    return merge_split(a.end - a.begin, b.end - b.begin, count, [&](Index i, Index j) {
      return order_(source.keys[b.begin + j], source.keys[a.begin + i]);
    });
  }

  /// A long merge, as two halves.
  EMMER_NO_INLINE void merge(Data source, Range a, Range b, Data target) const {
    Index const half = (a.end - a.begin + b.end - b.begin) / 2;
    Index const a_middle = a.begin + split(source, a, b, half);
    Index const b_middle = b.begin + half - (a_middle - a.begin);
    Merge low({a.begin, a_middle}, {b.begin, b_middle}, 0);
    Merge high({a_middle, a.end}, {b_middle, b.end}, half);
    for (Index steps; (steps = lesser(low.safe_steps(), high.safe_steps())) >= 16;)
      advance(source, target, steps, low, high);
    if (!finish(source, target, low) || !finish(source, target, high))
      copy_runs(source, a, b, target);
  }

  [[gnu::cold]] EMMER_NO_INLINE static void copy_runs(Data source, Range a, Range b, Data target) {
    target.copy(source.from(a.begin), a.end - a.begin);
    target.from(a.end - a.begin).copy(source.from(b.begin), b.end - b.begin);
  }

  /// False if the two ends have crossed.
  EMMER_HOST_INLINE bool finish(Data source, Data target, Merge rest) const {
    bool b_is_first = false;
    for (Index steps; (steps = rest.safe_steps()) > 0; advance(source, target, steps, rest)) {
      // Longer random runs are seldom apart, so the branches below are predicted.
      if (steps < 4) continue;
      b_is_first = order_(source.keys[rest.b.end - 1], source.keys[rest.a().begin]);
      if (b_is_first || !order_(source.keys[rest.b.begin], source.keys[rest.a().end - 1])) break;
    }
    if (rest.safe_steps() < 0) return false;
    Index place = rest.sums.begin + rest.shift;
    auto const append = [&](Range run) {
      for (Index i = run.begin; i < run.end; ++i) target.set(place++, source, i);
    };
    append(b_is_first ? rest.b : rest.a());
    append(b_is_first ? rest.a() : rest.b);
    return true;
  }

  template <class... Merges>
  EMMER_HOST_INLINE void advance(Data source, Data target, Index steps, Merges&... merges) const {
    for (; steps > 0; --steps) (take_both_ends(source, target, merges), ...);
  }

  EMMER_HOST_INLINE void take_both_ends(Data source, Data target, Merge& rest) const {
    auto const pick = [](Index mask, Index if_set, Index if_clear) {
      return if_clear ^ ((if_set ^ if_clear) & mask);
    };
    Range const a = rest.a();
    Range& b = rest.b;
    Index const b_first = backend::mask_of(order_(source.keys[b.begin], source.keys[a.begin]));
    target.set(rest.sums.begin++ + rest.shift, source, pick(b_first, b.begin, a.begin));
    b.begin -= b_first;
    Index const a_last = backend::mask_of(order_(source.keys[b.end - 1], source.keys[a.end - 1]));
    target.set(--rest.sums.end + rest.shift, source, pick(a_last, a.end, b.end) - 1);
    b.end += ~a_last;
  }

  Order order_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
