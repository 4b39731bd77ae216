#pragma once

// Joins runs that are sorted already, such as those that come from other ranks.

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "emmer/primitives/search.hpp"
#include "emmer/sort/copy.hpp"
#include "emmer/sort/cpu/merge.hpp"
#include "emmer/sort/cpu/quicksort.hpp"
#include "emmer/sort/cpu/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Value, class Order>
class SortedRuns {
  using Data = DensePairs<Key, Value>;
  static constexpr bool has_quicksort = suits_quicksort<Stability::stable, Key, Value, Order>;

 public:
  /// Where each begins, and at last where they end. Any may be empty.
  SortedRuns(std::vector<Index> starts, Order const& order)
      : bounds_(std::move(starts)), order_(order) {
    bounds_.erase(std::unique(bounds_.begin(), bounds_.end()), bounds_.end());
  }

  /// Whether joining beats a new sort. A radix sort's pass takes about the time of a round of
  /// merges.
  bool pays() const {
    return has_quicksort || !is_ranked<Key, Order> || levels() <= lesser<int>(sizeof(Key), 6);
  }

  /// Stably. It may overwrite `from`.
  template <class Space>
  void join(Context<Space> const& context, Data from, Data to) const {
    Index const workers = workers_for(context, bounds_.back());
    if constexpr (has_quicksort) {
      if (levels() * simd::native_lanes<Key> > 16)
        return sort_tiles(context.space(), workers, from.keys, to.keys);
    }
    merge(context.space(), workers, from, to);
  }

 private:
  static constexpr Index tile_keys = 2048;

  Index count() const { return std::ssize(bounds_) - 1; }
  int levels() const { return ceil_log2(greater<Index>(count(), 1)); }

  template <class Space>
  void merge(Space const& space, Index workers, Data from, Data to) const {
    Index const length = bounds_.back();
    for (int level = 0; level < levels(); ++level, std::swap(from, to)) {
      MergeSort<Key, Value, Order>(order_).merge_runs(
          space, workers, from, to, length, ceil_div(count(), Index{1} << level),
          [&](Index run) { return bounds_[run << level]; });
    }
    if (levels() % 2 == 1) return;
    launch_copy<Space, Key, Value>(space, "emmer::sort::copy_runs", {{to.keys}, to.values},
                                   {{from.keys}, from.values}, length);
  }

  /// Vectors sort a tile in the cache sooner than many rounds of merges would. Each task has the
  /// keys between two of a sample.
  template <class Space>
  void sort_tiles(Space const& space, Index workers, Key const* from, Key* to) const {
    constexpr Index samples_a_task = 16;
    Index const tasks = 4 * workers;
    std::vector<Key> sample(tasks * samples_a_task);
    for (Index i = 0; i < std::ssize(sample); ++i)
      sample[i] = from[i * bounds_.back() / std::ssize(sample)];
    Quicksort<Key, Order>::sort({sample.data(), std::ssize(sample)});
    std::vector<Range> parts(workers * count());
    launch_tasks(
        space, "emmer::sort::tiles_of_runs", workers, tasks, [&](Index task, Index worker) {
          std::span const own(parts.data() + worker * count(), count());
          Index place = 0;
          for (Index run = 0; run < count(); ++run) {
            Range const whole{bounds_[run], bounds_[run + 1]};
            auto const start_of = [&](Index number) {
              return number == 0 ? whole.begin
                                 : end_of_tile(from, whole, sample[number * samples_a_task]);
            };
            own[run] = {start_of(task), task + 1 == tasks ? whole.end : start_of(task + 1)};
            place += own[run].begin - whole.begin;
          }
          for (Index length = 0; (length = gather_tile(from, own, to + place)) > 0; place += length)
            Quicksort<Key, Order>::sort({to + place, length});
        });
  }

  Index end_of_tile(Key const* keys, Range run, Key last) const {
    return first_where(run, [&](Index i) { return order_(last, keys[i]); });
  }

  /// Takes up to `step` keys from the front of each run, such that none that is left comes before
  /// them. Returns their number.
  Index gather_tile(Key const* keys, std::span<Range> runs, Key* tile) const {
    Index const step = greater<Index>(tile_keys / count(), 64);
    Key last = Ranking<Key, Order>::last_key();
    for (Range const run : runs) {
      if (run.end - run.begin > step) last = std::min(last, keys[run.begin + step - 1], order_);
    }
    Index length = 0;
    for (Range& run : runs) {
      Index const end = end_of_tile(keys, {run.begin, lesser(run.begin + step, run.end)}, last);
      std::copy(keys + run.begin, keys + end, tile + length);
      length += end - std::exchange(run.begin, end);
    }
    return length;
  }

  std::vector<Index> bounds_;
  Order order_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
