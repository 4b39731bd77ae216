#pragma once

// A *group* of neighbouring threads counts each key's predecessors with the same digit, in its
// stretch of a tile. Each digit has a *tally* in scratch, whose upper half ends as its count.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Of a group. With 16, a count and a bit for each thread fit in one word.
inline constexpr int ranking_threads = 16;

/// A small number for each of a thread's keys, several to a register.
template <int Count, int Bits>
struct PackedFields {
  static constexpr int count = Count;
  static constexpr int per_word = 32 / Bits;
  std::uint32_t words[ceil_div(Count, per_word)] = {};

  KOKKOS_FORCEINLINE_FUNCTION void add(int i, std::uint32_t term) {
    words[i / per_word] = backend::opaque(words[i / per_word] + (term << (i % per_word * Bits)));
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator[](int i) const {
    return (words[i / per_word] >> (i % per_word * Bits)) % (1U << Bits);
  }
};

/// The threads that share a digit find each other by adding their bits to its tally, which is
/// cheaper than a ballot for each bit. But they take turns there.
template <class Team, class Digits, class Places>
KOKKOS_FORCEINLINE_FUNCTION void rank_by_adding(Team const& team, std::uint32_t* tallies,
                                                Digits const& digits, Places& places) {
  constexpr std::uint32_t one = 1U << ranking_threads;
  std::uint32_t const my_bit = 1U << (team.rank() % ranking_threads);
  EMMER_UNROLL
  for (int i = 0; i < Digits::count; ++i) {
    std::uint32_t* const tally = tallies + digits[i];
    backend::add_in_scratch(tally, one + my_bit);
    team.wave_barrier();
    std::uint32_t const seen = *tally;
    team.wave_barrier();
    int const from_me_on = Kokkos::Experimental::popcount_builtin(seen & (one - my_bit));
    if (from_me_on == 1) *tally = seen & ~(one - 1);
    team.wave_barrier();
    places.add(i, (seen >> ranking_threads) - from_me_on);
  }
}

/// A match takes the longer, the more distinct digits a wave has.
template <class Team, class Digits, class Places>
KOKKOS_FORCEINLINE_FUNCTION void rank_by_matching(Team const& team, std::uint32_t* tallies,
                                                  Digits const& digits, Places& places) {
  int const lane = team.rank() % Team::wave_width;
  std::uint32_t const group = ((1U << ranking_threads) - 1) << (lane & ranking_threads);
  std::uint32_t const earlier = group & ((1U << lane) - 1);
  EMMER_UNROLL
  for (int i = 0; i < Digits::count; ++i) {
    std::uint32_t* const tally = tallies + digits[i];
    std::uint32_t const peers = team.match(digits[i]);
    std::uint32_t const place =
        (*tally >> ranking_threads) + Kokkos::Experimental::popcount_builtin(peers & earlier);
    team.wave_barrier();
    if ((peers & group) >> lane == 1) *tally = (place + 1) << ranking_threads;
    team.wave_barrier();
    places.add(i, place);
  }
}

/// Keys that are few or nearly in order have few distinct digits in a wave.
template <class Team, class Digits, class Places>
KOKKOS_FORCEINLINE_FUNCTION void rank_in_group(Team const& team, std::uint32_t* tallies,
                                               Digits const& digits, Places& places) {
  if constexpr (Team::can_match) {
    bool const is_last = team.match(digits[0]) >> team.rank() % Team::wave_width == 1;
    if (Kokkos::Experimental::popcount_builtin(team.ballot(is_last)) <= 8)
      return rank_by_matching(team, tallies, digits, places);
  }
  rank_by_adding(team, tallies, digits, places);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
