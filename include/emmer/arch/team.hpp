#pragma once

// GPU kernels reach their barriers, scratch and lanes only through a team type, which has:
//
//   wave_width            the lanes that run in step: 32 or 64
//   waves_run_alone       whether a whole wave may shuffle while the others do not
//   index(), rank()       the team's place in the launch, and this thread's place in the team
//   scratch<T>()          the team's scratch, aligned to 16 bytes
//   barrier()             waits for the team, and orders its memory accesses
//   wave_barrier()        the same, for this thread's wave at least
//   any(flag)             a barrier that tells whether any thread of the team raised its flag
//   shuffle_xor(x, mask)  the x of the thread whose rank is rank() ^ mask, for a mask below 32
//
// Every thread of a team must make the same calls to the last four, but for what waves_run_alone
// allows.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/arch/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::arch {

/// The lanes that a shuffle can span on every GPU.
inline constexpr int shuffle_width = 32;

/// Moves an object of any type through a shuffle of 32-bit words.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T shuffle_by_words(Team const& team, T value, int mask) {
  constexpr int count = (sizeof(T) + 3) / 4;
  std::uint32_t words[count] = {};
  EMMER_MEMCPY(words, &value, sizeof(T));
  EMMER_UNROLL
  for (int i = 0; i < count; ++i) words[i] = team.shuffle_word(words[i], mask);
  EMMER_MEMCPY(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

/// A team made of what every Kokkos backend has: a barrier and scratch.
template <class Member>
class PortableTeam {
 public:
  static constexpr int wave_width = 32;
  static constexpr bool waves_run_alone = false;

  /// What shuffles need of scratch, beyond the kernel's own.
  static constexpr int extra_scratch_bytes(int threads) { return 4 * threads; }

  KOKKOS_FUNCTION PortableTeam(Member const& member, Index index, void* scratch)
      : member_(member), index_(index), mailbox_(static_cast<std::uint32_t*>(scratch)) {}

  KOKKOS_FUNCTION Index index() const { return index_; }
  KOKKOS_FUNCTION int rank() const { return member_.team_rank(); }
  KOKKOS_FUNCTION void barrier() const { member_.team_barrier(); }
  KOKKOS_FUNCTION void wave_barrier() const { barrier(); }

  template <class T>
  KOKKOS_FUNCTION T* scratch() const {
    return reinterpret_cast<T*>(mailbox_ + member_.team_size());
  }

  KOKKOS_FUNCTION bool any(bool flag) const {
    mailbox_[rank()] = flag ? 1 : 0;
    barrier();
    std::uint32_t raised = 0;
    for (int thread = 0; thread < member_.team_size(); ++thread) raised |= mailbox_[thread];
    barrier();
    return raised != 0;
  }

  KOKKOS_FUNCTION std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    mailbox_[rank()] = word;
    barrier();
    word = mailbox_[rank() ^ mask];
    barrier();
    return word;
  }

  template <class T>
  KOKKOS_FUNCTION T shuffle_xor(T const& value, int mask) const {
    return shuffle_by_words(*this, value, mask);
  }

 private:
  Member const& member_;
  Index index_;
  std::uint32_t* mailbox_;
};

#if defined(EMMER_DEVICE_PASS) && (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP))
#define EMMER_NATIVE_TEAM

/// A CUDA or HIP thread block.
class NativeTeam {
 public:
#if defined(KOKKOS_ENABLE_HIP) && (defined(__GFX8__) || defined(__GFX9__))
  static constexpr int wave_width = 64;
#else
  static constexpr int wave_width = 32;
#endif
  static constexpr bool waves_run_alone = true;

  __device__ NativeTeam(Index index, int rank) : index_(index), rank_(rank) {}

  __device__ Index index() const { return index_; }
  __device__ int rank() const { return rank_; }
  __device__ void barrier() const { __syncthreads(); }
  __device__ bool any(bool flag) const { return uniform(__syncthreads_or(flag)) != 0; }

  /// The block's dynamic shared memory. Kokkos hands it out as a generic pointer, which costs
  /// slower instructions. Its head is Kokkos's room for team reductions, which no kernel here uses.
  template <class T>
  __device__ T* scratch() const {
    extern __shared__ __attribute__((aligned(16))) unsigned char emmer_shared_memory[];
    return reinterpret_cast<T*>(emmer_shared_memory);
  }

#ifdef KOKKOS_ENABLE_CUDA
  __device__ void wave_barrier() const { __syncwarp(); }
  __device__ std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    return __shfl_xor_sync(0xffffffffU, word, mask);
  }
#else
  __device__ void wave_barrier() const {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  __device__ std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    return __shfl_xor(word, mask);
  }
#endif

  template <class T>
  __device__ T shuffle_xor(T const& value, int mask) const {
    return shuffle_by_words(*this, value, mask);
  }

 private:
  Index index_;
  int rank_;
};
#endif

/// The sum of `value` over the lanes whose ranks differ only in the bits from `first_mask` up to
/// `end_mask`, in every one of them. Both are powers of two, and end_mask <= shuffle_width.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_lanes(Team const& team, T value, int first_mask,
                                             int end_mask) {
  EMMER_UNROLL
  for (int mask = shuffle_width / 2; mask > 0; mask /= 2) {
    if (mask >= first_mask && mask < end_mask) value += team.shuffle_xor(value, mask);
  }
  return value;
}

/// The sum of `value` over each group of `group` neighbouring threads, in every one of them. The
/// group's size is a power of two. `wave_sums` is scratch for one value a shuffle_width threads.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_group(Team const& team, T value, int group, T* wave_sums) {
  value = sum_over_lanes(team, value, 1, group);
  if (group <= shuffle_width) return value;
  if (team.rank() % shuffle_width == 0) wave_sums[team.rank() / shuffle_width] = value;
  team.barrier();
  int const first = (team.rank() & -group) / shuffle_width;
  T sum = wave_sums[first];
  for (int wave = 1; wave < group / shuffle_width; ++wave) sum += wave_sums[first + wave];
  team.barrier();
  return sum;
}

/// The sum of `value` over the threads of lower rank. `wave_sums` is scratch for one value a
/// shuffle_width threads, and is in use until the next barrier.
template <int Threads, class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_lower_ranks(Team const& team, T value, T* wave_sums) {
  T below = 0;
  EMMER_UNROLL
  for (int mask = 1; mask < shuffle_width; mask *= 2) {
    T const other = team.shuffle_xor(value, mask);
    if ((team.rank() & mask) != 0) below += other;
    value += other;
  }
  if (team.rank() % shuffle_width == 0) wave_sums[team.rank() / shuffle_width] = value;
  team.barrier();
  EMMER_UNROLL
  for (int wave = 0; wave < Threads / shuffle_width - 1; ++wave) {
    if (wave < team.rank() / shuffle_width) below += wave_sums[wave];
  }
  return below;
}

/// The next number from a counter that the teams share, in every thread. A team that waits only for
/// lower numbers waits for teams that have started. `slot` is scratch, in use until the next
/// barrier.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Index draw_ticket(Team const& team, Index* counter, Index* slot) {
  if (team.rank() == 0) *slot = Kokkos::atomic_fetch_add(counter, Index{1});
  team.barrier();
  return *slot;
}

}  // namespace emmer::detail::inline EMMER_ISA::arch
