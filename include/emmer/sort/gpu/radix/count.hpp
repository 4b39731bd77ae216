#pragma once

// One read of the keys counts all of their digits, and settles which passes are needed.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/radix/onesweep.hpp"
#include "emmer/sort/gpu/radix/plan.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// What the counts say. Each has a bit for each pass.
struct DigitSpread {
  unsigned varying = 0;
  unsigned flat = 0;  ///< Where no value of the digit has over a 64th of the keys.
};

/// `Job` has the digits' layout() and their number, passes(); read(first, codes), for a thread's
/// keys; and settle(DigitSpread), which one thread calls at the end.
template <int Passes, class Job>
struct CountDigits {
  static constexpr int threads = radix_threads;
  static constexpr int resident_teams = 4;
  static constexpr int per_thread = Passes > 4 ? 8 : 16;
  static constexpr int tile = threads * per_thread;
  static constexpr int scratch_bytes = Passes * wide_radix * sizeof(std::uint32_t);

  Job job;
  Onesweep<Passes> sweep;
  Index teams;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto* const counts = team.template scratch<std::uint32_t>();
    for (int i = team.rank(); i < Passes * wide_radix; i += threads) counts[i] = 0;
    DigitLayout const layout = job.layout();
    sweep.clear_statuses(team, teams, layout.is_wide());
    team.barrier();

    for (Index first = team.index() * tile + team.rank(); first < sweep.length;
         first += teams * tile) {
      if (first + tile - threads < sweep.length) {
        count<per_thread>(first, layout, counts);
      } else {
        for (Index i = first; i < sweep.length; i += threads) count<1>(i, layout, counts);
      }
    }
    team.barrier();

    for (int i = team.rank(); i < Passes * wide_radix; i += threads) {
      if (counts[i] > 0)
        Kokkos::atomic_add(&sweep.plan->starts[0][i / wide_radix][i % wide_radix],
                           Index{counts[i]});
    }
    Kokkos::memory_fence();
    team.barrier();
    bool const is_last = team.rank() == 0 && Kokkos::atomic_fetch_add(&sweep.plan->counted_teams,
                                                                      Index{1}) == teams - 1;
    if (team.any(is_last)) find_starts(team);
  }

  template <int Keys>
  KOKKOS_FORCEINLINE_FUNCTION void count(Index first, DigitLayout layout,
                                         std::uint32_t* counts) const {
    typename Job::Code codes[Keys];
    job.read(first, codes);
    EMMER_UNROLL
    for (int pass = 0; pass < Passes; ++pass) {
      if (pass >= job.passes()) continue;
      Digit const digit = layout.digit(pass);
      EMMER_UNROLL
      for (auto const code : codes)
        backend::add_in_scratch(counts + pass * wide_radix + digit.of(code), 1);
    }
  }

  /// Here a thread takes two neighbouring values of each digit.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void find_starts(Team const& team) const {
    Kokkos::memory_fence();
    Index counts[Passes][2];
    EMMER_UNROLL
    for (int i = 0; i < 2 * Passes; ++i)
      counts[i / 2][i % 2] = backend::poll(&sweep.plan->starts[0][i / 2][2 * team.rank() + i % 2]);
    DigitSpread spread;
    EMMER_UNROLL
    for (int pass = 0; pass < Passes; ++pass) {
      auto const [even, odd] = counts[pass];
      Index* const starts = &sweep.plan->starts[0][pass][2 * team.rank()];
      starts[0] = sum_over_lower_ranks<threads>(team, even + odd, team.template scratch<Index>());
      starts[1] = starts[0] + even;
      if (!team.any(greater(even, odd) == sweep.length)) spread.varying |= 1U << pass;
      if (Job::needs_flat && !team.any(greater(even, odd) > sweep.length / 64))
        spread.flat |= 1U << pass;
    }
    spread.varying &= passes_below(job.passes());
    if (team.rank() == 0) job.settle(spread);
  }
};

template <class Space, int Passes, class Job>
void launch_digit_count(Space const& space, char const* label, Onesweep<Passes> const& sweep,
                        Job const& job) {
  using Kernel = CountDigits<Passes, Job>;
  Index const teams = lesser(ceil_div(sweep.length, Kernel::tile),
                             backend::resident_threads(space) / (2 * Kernel::threads));
  launch_teams(space, label, teams, Kernel::scratch_bytes, Kernel{job, sweep, teams});
}

/// A sort's job. The keys go to and fro between the original and the spare. Where the sample
/// foretells an odd number of moves, this makes one, since it reads the keys anyway.
template <class Key, class Value, class Order>
struct CountKeys {
  using Code = typename Coding<Key, Order>::Code;
  static constexpr bool needs_flat = may_leave_ties<Key>;

  Pairs<Key, Value> original;
  Pairs<Key, Value> spare;
  RadixPlan<radix_passes<Key>>* plan;

  KOKKOS_FORCEINLINE_FUNCTION DigitLayout layout() const { return plan->choice.layout; }
  KOKKOS_FORCEINLINE_FUNCTION static int passes() { return radix_passes<Key>; }

  template <int Keys>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index first, Code (&codes)[Keys]) const {
    bool const copies = plan->choice.starts_in_spare;
    Key keys[Keys];
    EMMER_UNROLL
    for (int i = 0; i < Keys; ++i) keys[i] = original.keys[first + i * radix_threads];
    if (copies) {
      if constexpr (has_values<Value>) copy_values<Keys>(first);
      EMMER_UNROLL
      for (int i = 0; i < Keys; ++i) spare.keys.data[first + i * radix_threads] = keys[i];
    }
    EMMER_UNROLL
    for (int i = 0; i < Keys; ++i) codes[i] = Coding<Key, Order>::of(keys[i]);
  }

  /// No run of ties is longer than a flat digit's commonest value, so one team can sort any.
  KOKKOS_FORCEINLINE_FUNCTION void settle(DigitSpread spread) const {
    PassChoice choice = plan->choice;
    if (spread.flat >> choice.first_pass == 0) choice.first_pass = 0;
    unsigned const sorting = spread.varying & ~passes_below(choice.first_pass);
    bool const is_odd = has_odd_moves(sorting, choice.first_pass);
    unsigned const first_idle = ~sorting & (sorting + 1);
    choice.varying_passes = spread.varying;
    choice.sorting_passes = sorting;
    choice.starts_in_spare = choice.starts_in_spare && is_odd;
    choice.moving_passes = is_odd && !choice.starts_in_spare ? sorting | first_idle : sorting;
    plan->choice = choice;
  }

 private:
  template <int Keys>
  KOKKOS_FORCEINLINE_FUNCTION void copy_values(Index first) const {
    constexpr int together =
        sizeof(Value) <= 8 ? lesser<int>(Keys, 64 / greater(sizeof(Value), 4)) : 1;
    EMMER_NO_UNROLL
    for (int done = 0; done < Keys; done += together, first += together * radix_threads) {
      if constexpr (together == 1) {
        spare.values.data[first] = original.values[first];
      } else {
        Held<Value> values[together];
        EMMER_UNROLL
        for (int i = 0; i < together; ++i) values[i] = original.values[first + i * radix_threads];
        EMMER_UNROLL
        for (int i = 0; i < together; ++i) spare.values.data[first + i * radix_threads] = values[i];
      }
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
