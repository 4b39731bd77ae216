#pragma once

// The first kernel of a radix sort. One team chooses the digits from a sample of the keys, and how
// many of the lowest to leave out. A misleading sample costs time, but cannot change the result.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/sample.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/gpu/radix/plan.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Order>
struct SampleKeys {
  using Code = typename Coding<Key, Order>::Code;
  static constexpr int threads = radix_threads;
  static constexpr int resident_teams = 1;
  static constexpr int passes = radix_passes<Key>;
  static constexpr int slots = backend::max_tile_bytes / sizeof(std::uint32_t);
  static constexpr int samples = slots / 2;
  static constexpr int per_thread = samples / threads;

  struct Scratch {
    Code waves[threads / backend::shuffle_width];
    std::uint32_t collisions[passes];
    std::uint32_t table[may_leave_ties<Key> ? slots : 1];
  };

  Strided<Key> keys;
  Index length;
  RadixPlan<passes>* plan;
  bool leaves_ties;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    Code const differing = sampled(team.rank()) ^ sampled(0);
    for (int pass = 0; pass < passes; ++pass)
      plan->starts[0][pass][team.rank()] = plan->starts[0][pass][threads + team.rank()] = 0;
    if (team.rank() < passes) plan->tickets[team.rank()] = scratch.collisions[team.rank()] = 0;
    Code const varying = union_over_team<threads>(team, differing, scratch.waves);

    int first_pass = 0;
    if constexpr (may_leave_ties<Key>) {
      if (leaves_ties) first_pass = first_pass_for(team, scratch, backend::uniform(varying));
    }
    if (team.rank() != 0) return;
    DigitLayout const layout = first_pass == 0 ? cheapest_layout(varying) : DigitLayout{};
    plan->counted_teams = plan->long_runs = 0;
    plan->choice = PassChoice{
        layout,    0, 0, 0, has_odd_moves(passes_for(layout, varying) >> first_pass, first_pass),
        first_pass};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Code sampled(Index number) const {
    return Coding<Key, Order>::of(keys[sample_place(number, length)]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static unsigned passes_for(DigitLayout layout, Code varying) {
    unsigned needed = 0;
    EMMER_UNROLL
    for (int pass = 0; pass < passes; ++pass)
      needed |= layout.digit(pass).of(varying) != 0 ? 1U << pass : 0;
    return needed;
  }

  /// Each layout covers all of a key's bits, since the sample may miss some that vary.
  KOKKOS_FORCEINLINE_FUNCTION static DigitLayout cheapest_layout(Code varying) {
    auto const cost = [&](DigitLayout layout) {
      unsigned const needed = passes_for(layout, varying);
      return Kokkos::popcount(needed) * (layout.is_wide() ? 7 : 5) + (is_odd_count(needed) ? 3 : 0);
    };
    DigitLayout cheapest;
    for (int first = 0; may_have_wide_digits<Key> && first >= -passes; --first) {
      if (cost({wide_digit_bits, first}) < cost(cheapest)) cheapest = {wide_digit_bits, first};
    }
    return cheapest;
  }

  /// The highest that saves two passes or more, and leaves a key about 16 ties or fewer. Or 0.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int first_pass_for(Team const& team, Scratch& scratch,
                                                 Code varying) const {
    // In a round, two samples tie with a chance of the mean number of ties over the length.
    Index const rounds = ceil_div(length, Index{2} * samples * samples);
    Index const allowed = 4 + Index{samples} * samples / length;
    unsigned const needed = passes_for({}, varying);
    for (int pass = passes - 1; Kokkos::popcount(needed & passes_below(pass)) >= 2; --pass) {
      int const shift = pass * narrow_digit_bits;
      if (length >> Kokkos::popcount(varying >> shift) > 16) continue;
      for (Index round = 0; round < rounds; ++round)
        count_collisions(team, scratch.table, round * samples, shift, scratch.collisions + pass);
      if (backend::uniform(scratch.collisions[pass]) <= allowed) return pass;
    }
    return 0;
  }

  /// Each sample writes a hash of its upper bits, and its own number, to a slot. It collides if
  /// another with that hash was the last to write there.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void count_collisions(Team const& team, std::uint32_t* table,
                                                    Index first, int shift,
                                                    std::uint32_t* total) const {
    std::uint64_t hashes[per_thread];
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i)
      hashes[i] = random_bits(sampled(first + i * threads + team.rank()) >> shift);
    auto const entry = [&](int i) {
      return static_cast<std::uint32_t>(hashes[i] >> 32U) * samples + i * threads + team.rank();
    };
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) table[hashes[i] % slots] = entry(i);
    team.barrier();
    std::uint32_t collisions = 0;
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      std::uint32_t const difference = table[hashes[i] % slots] ^ entry(i);
      collisions += difference > 0 && difference < samples ? 1 : 0;
    }
    backend::add_in_scratch(total, collisions);
    team.barrier();
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
