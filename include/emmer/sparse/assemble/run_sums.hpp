#pragma once

// The sum of each entry's triplets. Its order depends on the plan alone.

#include <Kokkos_Core.hpp>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/assemble/plan.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

using namespace formats;

/// icpx would regroup a run of plain sums, unless it is told otherwise.
template <class Entry>
KOKKOS_FORCEINLINE_FUNCTION Entry sum_in_order(Entry const& sum, Entry const& term) {
#ifdef __INTEL_LLVM_COMPILER
#pragma clang fp reassociate(off)
#endif
  if constexpr (is_complex<Entry>) {
    return {sum.re + term.re, sum.im + term.im};
  } else {
    return sum + term;
  }
}

template <class EntryType, class Triplet>
struct RunSums {
  using Entry = EntryType;
  /// A value's address depends on a load, so only several at once hide a GPU's two latencies.
  static constexpr int in_flight = 4;

  Triplet const* starts;
  Triplet const* order;
  Strided<Entry const> values;
  Entry* chunk_sums;   ///< Level after level.
  Index first_chunks;  ///< Those of the first level.

  KOKKOS_FORCEINLINE_FUNCTION Entry of_entry(Index entry) const {
    Triplet const begin = starts[entry];
    Triplet const length = starts[entry + 1] - begin;
    if (length <= longest_plain_run) return of_triplets(begin, static_cast<int>(length));
    return of_long_run({static_cast<Index>(begin), static_cast<Index>(begin + length)});
  }

  /// In their first order. There must be one.
  KOKKOS_FORCEINLINE_FUNCTION Entry of_triplets(Index first, int count) const {
    Entry sum{};
    Triplet const* triplets = order + first;
    EMMER_NO_UNROLL
    do {
      Triplet places[in_flight] = {};
      Entry terms[in_flight] = {};
      EMMER_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (i == 0 || i < count) places[i] = backend::load_read_only(triplets + i);
      }
      EMMER_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (i == 0 || i < count) terms[i] = backend::load_read_only(&values[places[i]]);
      }
      EMMER_UNROLL
      for (auto const& term : terms) sum = sum_in_order(sum, term);
      triplets += in_flight;
    } while ((count -= in_flight) > 0);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Entry* sums_of(int level) const {
    Entry* sums = chunk_sums;
    for (int below = 1; below < level; ++below) sums += first_chunks >> chunk_bits * (below - 1);
    return sums;
  }

  /// Of a few triplets, for level 0, or else of a few chunks.
  KOKKOS_FORCEINLINE_FUNCTION Entry of_level(int level, Range range) const {
    if (level == 0 && range.begin < range.end)
      return of_triplets(range.begin, static_cast<int>(range.end - range.begin));
    Entry sum{};
    for (Index i = range.begin; i < range.end; ++i) sum += sums_of(level)[i];
    return sum;
  }

  /// Each level adds what lies on either side of the whole chunks of the next.
  KOKKOS_FORCEINLINE_FUNCTION Entry of_long_run(Range left) const {
    Entry sum{};
    EMMER_NO_UNROLL
    for (int side = 0; left.begin < left.end; ++side) {
      constexpr Index chunk = Index{1} << chunk_bits;
      Index const inner_begin = lesser(round_up(left.begin, chunk), left.end);
      Index const inner_end = greater(left.end & -chunk, inner_begin);
      sum += of_level(side / 2,
                      side % 2 == 0 ? Range{left.begin, inner_begin} : Range{inner_end, left.end});
      if (side % 2 == 1) left = {inner_begin >> chunk_bits, inner_end >> chunk_bits};
    }
    return sum;
  }
};

/// On a CPU: each call gives the next entry's sum.
template <class Sums>
class SumsInTurn {
 public:
  SumsInTurn(Sums const& sums, Index entry, Index triplets)
      : all_(sums),
        values_(sums.values),
        order_(sums.order),
        end_(sums.starts + entry + 1),
        next_(static_cast<Index>(sums.starts[entry])),
        last_(triplets - 1) {}

  EMMER_HOST_INLINE typename Sums::Entry operator()() {
    auto const end = static_cast<Index>(*end_++);
    if (end - next_ > longest_plain_run) [[unlikely]]
      return of_long_run(all_, {std::exchange(next_, end), end});
    auto sum = next_value();
    while (++next_ < end) {
      backend::keep_scalar(next_);
      sum = sum_in_order(sum, next_value());
    }
    return sum;
  }

 private:
  /// Each triplet prefetches. One for each entry would fall in step with a regular mesh, and leave
  /// out the same lines again and again.
  EMMER_HOST_INLINE typename Sums::Entry next_value() const {
    constexpr Index triplets_ahead = 384;
    backend::prefetch(&values_[order_[lesser(next_ + triplets_ahead, last_)]]);
    return values_[order_[next_]];
  }

  EMMER_NO_INLINE static auto of_long_run(Sums const& sums, Range run) {
    return sums.of_long_run(run);
  }

  Sums const& all_;
  decltype(Sums::values) values_;
  decltype(Sums::order) order_;
  decltype(Sums::starts) end_;
  Index next_;
  Index last_;
};

template <class Sums>
struct SumChunk {
  Sums sums;
  std::uint8_t const* depths;
  int level;

  KOKKOS_FUNCTION void operator()(Index chunk) const {
    if (depths[chunk << chunk_bits * (level - 1)] < level) return;
    sums.sums_of(level)[chunk] =
        sums.of_level(level - 1, {chunk << chunk_bits, (chunk + 1) << chunk_bits});
  }
};

/// Enqueues the sums of the chunks that lie within long runs, if there are any.
template <class Space, class Plan, class Entry>
auto prepare_run_sums(Context<Space>& context, Plan const& plan, Strided<Entry const> values) {
  using Sums = RunSums<Entry, typename Plan::Triplet>;
  Index const chunks = extent_of(plan.chunk_depths);
  Sums const sums{plan.run_starts.data(), plan.order.data(), values,
                  chunks > 0 ? workspace<Entry>(context, chunks + chunks / 32) : nullptr, chunks};
  for (int level = 1; level <= plan.chunk_levels; ++level) {
    launch_elements(context.space(), "emmer::sparse::sum_chunks",
                    chunks >> chunk_bits * (level - 1),
                    SumChunk<Sums>{sums, plan.chunk_depths.data(), level});
  }
  return sums;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
