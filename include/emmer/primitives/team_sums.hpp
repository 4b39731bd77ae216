#pragma once

// Sums and scans over the threads of a GPU team.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/team.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// The sum of `value` over the lanes whose ranks differ only in the bits from `first_mask` up to
/// `end_mask`, in every one of them. Both are powers of two, and end_mask <= shuffle_width.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_lanes(Team const& team, T value, int first_mask,
                                             int end_mask) {
  EMMER_UNROLL
  for (int mask = backend::shuffle_width / 2; mask > 0; mask /= 2) {
    if (mask >= first_mask && mask < end_mask) value += team.shuffle_xor(value, mask);
  }
  return value;
}

/// The sum of `value` over each group of `group` neighbouring threads, in every one of them. The
/// group's size is a power of two. `wave_sums` is scratch for one value a shuffle_width threads.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_group(Team const& team, T value, int group, T* wave_sums) {
  value = sum_over_lanes(team, value, 1, group);
  if (group <= backend::shuffle_width) return value;
  if (team.rank() % backend::shuffle_width == 0)
    wave_sums[team.rank() / backend::shuffle_width] = value;
  team.barrier();
  int const first = (team.rank() & -group) / backend::shuffle_width;
  T sum = wave_sums[first];
  for (int wave = 1; wave < group / backend::shuffle_width; ++wave) sum += wave_sums[first + wave];
  team.barrier();
  return sum;
}

/// The bits that any thread has set. `waves` is scratch, as for sum_over_lower_ranks.
template <int Threads, class Team, class Word>
KOKKOS_FORCEINLINE_FUNCTION Word union_over_team(Team const& team, Word bits, Word* waves) {
  EMMER_UNROLL
  for (int mask = 1; mask < backend::shuffle_width; mask *= 2) bits |= team.shuffle_xor(bits, mask);
  if (team.rank() % backend::shuffle_width == 0) waves[team.rank() / backend::shuffle_width] = bits;
  team.barrier();
  EMMER_UNROLL
  for (int wave = 0; wave < Threads / backend::shuffle_width; ++wave) bits |= waves[wave];
  return bits;
}

/// The sum of `value` over the threads of lower rank. `wave_sums` is scratch for one value a
/// shuffle_width threads, and is in use until the next barrier.
template <int Threads, class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_lower_ranks(Team const& team, T value, T* wave_sums) {
  T below = 0;
  EMMER_UNROLL
  for (int mask = 1; mask < backend::shuffle_width; mask *= 2) {
    T const other = team.shuffle_xor(value, mask);
    if ((team.rank() & mask) != 0) below += other;
    value += other;
  }
  if (team.rank() % backend::shuffle_width == 0)
    wave_sums[team.rank() / backend::shuffle_width] = value;
  team.barrier();
  EMMER_UNROLL
  for (int wave = 0; wave < Threads / backend::shuffle_width - 1; ++wave) {
    if (wave < team.rank() / backend::shuffle_width) below += wave_sums[wave];
  }
  return below;
}

}  // namespace emmer::detail::inline EMMER_ISA
