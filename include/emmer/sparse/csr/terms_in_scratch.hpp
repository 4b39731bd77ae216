#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sparse/terms_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// The terms of some neighbouring entries, in a team's scratch, from which rows take theirs.
template <class Sum, int Threads, int InFlight>
struct TermsInScratch {
  static constexpr int capacity = Threads * InFlight;
  /// These neighbouring threads also add up their terms, a *run*, so that a long row has few to
  /// add. With fewer, a load would ask the cache for parts of several lines, and it is requests to
  /// the cache that limit a product with scattered columns. Cache hints do not help those.
  static constexpr int run_threads = backend::shuffle_width;
  static constexpr int run_entries = run_threads * InFlight;
  static constexpr int bytes = (capacity + Threads / run_threads) * sizeof(Sum);

  Sum* terms;

  /// That of the thread's first entry.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static int place_of(Team const& team) {
    return team.rank() / run_threads * run_entries + team.rank() % run_threads;
  }

  /// The arrays start at the thread's first entry, from which `left` are to be taken. It calls
  /// meanwhile() once their loads are under way, and ends with a barrier.
  template <class Team, class Vectors, class Admit, class Ordinal, class Entry, class Meanwhile>
  KOKKOS_FORCEINLINE_FUNCTION void load(Team const& team, Vectors const& vectors, Admit& admit,
                                        Strided<Ordinal const> columns, Strided<Entry const> values,
                                        int left, Meanwhile const& meanwhile) const {
    constexpr bool contiguous = Vectors::contiguous;
    Sum run{};
    for_each_term<InFlight>(
        vectors, admit, [&](int i) { return i * run_threads < left; },
        [&](int i) {
          return backend::load_once(&columns.template at<contiguous>(i * run_threads));
        },
        [&](int i) { return backend::load_once(&values.template at<contiguous>(i * run_threads)); },
        [&](int i, Sum const& term) {
          terms[place_of(team) + i * run_threads] = term;
          run += term;
        },
        meanwhile);
    run = sum_over_lanes(team, run, 1, run_threads);
    if (team.rank() % run_threads == 0) terms[capacity + team.rank() / run_threads] = run;
    team.barrier();
  }

  /// Adds a lane's share of the terms from `begin` up to `end`, in whole runs where it can.
  KOKKOS_FORCEINLINE_FUNCTION void add(int begin, int end, int lane, int lane_bits,
                                       Sum& sum) const {
    auto const add_range = [&](int from, int to) {
      EMMER_NO_UNROLL
      for (int i = from + lane; i < to; i += 1 << lane_bits) sum += terms[i];
    };
    int const first_run = (begin + run_entries - 1) / run_entries;
    int const end_run = end / run_entries;
    if (first_run >= end_run) return add_range(begin, end);
    add_range(begin, first_run * run_entries);
    add_range(capacity + first_run, capacity + end_run);
    add_range(end_run * run_entries, end);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sparse
