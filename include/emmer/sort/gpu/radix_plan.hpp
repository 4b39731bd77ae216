#pragma once

// The first kernel of the GPU's radix sort: one read of the keys counts all of their digits, and
// decides which passes are needed.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

inline constexpr int digit_bits = 8;
inline constexpr int radix = 1 << digit_bits;

/// The passes go to and fro between the keys and the workspace, so there is an even number.
template <class Key>
inline constexpr int radix_passes = greater<int>(sizeof(Key), 2);

/// Lies in device memory, and starts as zeros.
template <int Passes>
struct RadixPlan {
  /// Each digit's count, and then where its keys go. Portions use the two halves in turn.
  Index starts[2][Passes][radix];
  Index tickets[Passes];
  Index counted_teams;
  Index sorting_passes;  ///< A bit for each pass on whose digit the keys differ.
  Index moving_passes;   ///< Those, and a plain copy if their number is odd.
};

template <class Key, class Order>
struct CountDigits {
  static constexpr int threads = radix;
  static constexpr int resident_teams = 4;
  static constexpr int per_thread = 16;
  static constexpr int tile = threads * per_thread;
  static constexpr int digits = sizeof(Key);
  static constexpr int scratch_bytes = digits * radix * sizeof(std::uint32_t);

  Strided<Key> keys;
  Index length;
  Index teams;
  RadixPlan<radix_passes<Key>>* plan;
  std::uint32_t* statuses;  ///< Cleared here, which saves a launch.
  Index status_rows;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto* const counts = team.template scratch<std::uint32_t>();
    for (int pass = 0; pass < digits; ++pass) counts[pass * radix + team.rank()] = 0;
    for (Index row = team.index(); row < status_rows; row += teams) {
      statuses[row * radix + team.rank()] = 0;
    }
    team.barrier();

    for (Index first = team.index() * tile; first < length; first += teams * tile) {
      count_tile(counts, first + team.rank());
    }
    team.barrier();

    for (int pass = 0; pass < digits; ++pass) {
      Index const count = counts[pass * radix + team.rank()];
      if (count > 0) Kokkos::atomic_add(&plan->starts[0][pass][team.rank()], count);
    }
    Kokkos::memory_fence();
    team.barrier();
    bool const is_last =
        team.rank() == 0 && Kokkos::atomic_fetch_add(&plan->counted_teams, Index{1}) == teams - 1;
    if (team.any(is_last)) finish_plan(team);
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_tile(std::uint32_t* counts, Index first) const {
    auto const count = [=](Key key) {
      auto const code = Coding<Key, Order>::of(key);
      EMMER_UNROLL
      for (int pass = 0; pass < digits; ++pass) {
        backend::add_in_scratch(counts + pass * radix + (code >> pass * digit_bits) % radix, 1);
      }
    };
    if (first + tile - threads < length) {
      Key loaded[per_thread];
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) loaded[i] = keys[first + i * threads];
      EMMER_UNROLL
      for (Key const key : loaded) count(key);
    } else {
      for (Index i = first; i < length; i += threads) count(keys[i]);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish_plan(Team const& team) const {
    Kokkos::memory_fence();
    Index counts[digits];
    EMMER_UNROLL
    for (int pass = 0; pass < digits; ++pass) {
      counts[pass] = backend::poll(&plan->starts[0][pass][team.rank()]);
    }
    unsigned sorting = 0;
    EMMER_UNROLL
    for (int pass = 0; pass < digits; ++pass) {
      plan->starts[0][pass][team.rank()] =
          sum_over_lower_ranks<threads>(team, counts[pass], team.template scratch<Index>());
      if (!team.any(counts[pass] == length)) sorting |= 1U << pass;
    }
    if (team.rank() != 0) return;
    unsigned const first_idle = ~sorting & (sorting + 1);
    plan->sorting_passes = sorting;
    plan->moving_passes = Kokkos::popcount(sorting) % 2 == 0 ? sorting : sorting | first_idle;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
