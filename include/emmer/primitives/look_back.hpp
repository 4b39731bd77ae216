#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// The next number from a counter that the teams share, in every thread. A team that waits only for
/// lower numbers waits for teams that have started. `slot` is scratch, in use until the next
/// barrier.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Index draw_ticket(Team const& team, Index* counter, Index* slot) {
  if (team.rank() == 0) *slot = Kokkos::atomic_fetch_add(counter, Index{1});
  team.barrier();
  return *slot;
}

/// A running sum over the tiles of one launch, by decoupled look-back (Merrill and Garland, 2016).
/// Each tile's status word holds a count, whether that includes the earlier tiles, and the number
/// of the launch that wrote it, so that the words need no clearing between launches.
template <class Word, int Spacing>
class LookBack {
 public:
  static constexpr int count_bits = 8 * sizeof(Word) - 3;

  /// The words start as zeros, and `launch` counts from 1. None may be over three launches old.
  KOKKOS_FORCEINLINE_FUNCTION LookBack(Word* words, int tile, unsigned launch)
      : words_(words), tile_(tile), stamp_(Word{launch} << (count_bits + 1)) {}

  KOKKOS_FORCEINLINE_FUNCTION void announce(Word count) const {
    backend::publish(words_ + tile_ * Spacing, stamp_ | (tile_ == 0 ? inclusive : 0) | count);
  }

  /// The sum of the earlier tiles' counts. Call it after announce, with the same count.
  KOKKOS_FORCEINLINE_FUNCTION Word sum_before(Word count) const {
    Word sum = 0;
    for (int unread = tile_; unread > 0;) {
      Word words[window];
      EMMER_UNROLL
      for (int i = 0; i < window; ++i) {
        words[i] = backend::poll(words_ + greater(unread - 1 - i, 0) * Spacing) ^ stamp_;
      }
      EMMER_UNROLL
      for (Word const word : words) {
        if (word >= 2 * inclusive || unread == 0) break;
        sum += word % inclusive;
        unread = word >= inclusive ? 0 : unread - 1;
      }
    }
    backend::publish(words_ + tile_ * Spacing, stamp_ | inclusive | (sum + count));
    return sum;
  }

 private:
  static constexpr Word inclusive = Word{1} << count_bits;

  /// Many tiles start during one trip to the L2 cache, so reading one at a time falls behind.
  static constexpr int window = 4;

  Word* words_;
  int tile_;
  Word stamp_;
};

}  // namespace emmer::detail::inline EMMER_ISA
