#pragma once

#include <cstdint>
#include <span>

#include "emmer/core/integer.hpp"
#include "emmer/core/random_bits.hpp"
#include "emmer/primitives/search.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Narrows `ranges`, which start as sorted runs of `keys`, each to the place where the first
/// `count` keys of the runs' stable merge end. Equivalent keys are told apart by their places, so
/// the cut is exact however often a key repeats. It is a quickselect: `places` is its scratch.
template <class Key, class Order>
void split_runs(Key const* keys, std::span<Range> ranges, std::span<Index> places, Index count,
                Order const& order) {
  for (std::uint64_t draw = count;; ++draw) {
    Index open = 0;
    for (Range const& range : ranges) open += range.end - range.begin;
    if (open == 0) return;

    auto pivot = static_cast<Index>(random_bits(draw) % open);
    std::size_t pivot_run = 0;
    for (; pivot >= ranges[pivot_run].end - ranges[pivot_run].begin; ++pivot_run) {
      pivot -= ranges[pivot_run].end - ranges[pivot_run].begin;
    }
    pivot += ranges[pivot_run].begin;

    Index before = 0;
    for (std::size_t run = 0; run < ranges.size(); ++run) {
      places[run] = run == pivot_run ? pivot : first_where(ranges[run], [&](Index i) {
        return run < pivot_run ? order(keys[pivot], keys[i]) : !order(keys[i], keys[pivot]);
      });
      before += places[run] - ranges[run].begin;
    }

    bool const pivot_is_taken = before < count;
    if (pivot_is_taken) {
      ++places[pivot_run];
      count -= before + 1;
    }
    for (std::size_t run = 0; run < ranges.size(); ++run) {
      (pivot_is_taken ? ranges[run].begin : ranges[run].end) = places[run];
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
