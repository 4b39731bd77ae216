#pragma once

// GPU kernels reach their barriers, scratch and lanes only through a team type, which has:
//
//   wave_width            the lanes that run in step: 16, 32 or 64
//   waves_run_alone       whether a whole wave may shuffle while the others do not
//   index(), rank()       the team's place in the launch, and this thread's place in the team
//   scratch<T>()          the team's scratch, aligned to 16 bytes
//   barrier()             waits for the team, and orders its memory accesses
//   wave_barrier()        the same, for this thread's wave at least
//   any(flag)             a barrier that tells whether any thread of the team raised its flag
//   shuffle_xor(x, mask)  the x of the thread whose rank is rank() ^ mask, for a mask below
//                         shuffle_width
//   can_match             whether waves have 32 lanes, and these two, which give a bit a lane:
//   ballot(flag)          those that raised their flag
//   match(word)           those whose word is this lane's
//
// Every thread of a team must make the same calls to all from barrier on, but for what
// waves_run_alone allows.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// The lanes of a wave with SYCL, which lets a kernel choose. All of Intel's GPUs have 16 and 32.
#ifdef EMMER_SUB_GROUP_SIZE
inline constexpr int sub_group_size = EMMER_SUB_GROUP_SIZE;
#else
inline constexpr int sub_group_size = 32;
#endif
static_assert(sub_group_size == 16 || sub_group_size == 32 || sub_group_size == 64,
              "emmer: EMMER_SUB_GROUP_SIZE must be 16, 32 or 64.");

/// The lanes that a shuffle can span on every GPU of this build.
inline constexpr int shuffle_width = lesser(sub_group_size, 32);

/// `Kernel::threads`, unless the kernel asks for fewer with a member `team_size`.
template <class Kernel>
int team_size_of(Kernel const& kernel) {
  if constexpr (requires { kernel.team_size; }) {
    return kernel.team_size;
  } else {
    return Kernel::threads;
  }
}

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

#ifdef EMMER_NATIVE_TEAM

/// A CUDA or HIP thread block.
class NativeTeam {
 public:
  static constexpr int wave_width = backend::wave_width;
  static constexpr bool waves_run_alone = true;

  __device__ NativeTeam(Index index, int rank) : index_(index), rank_(rank) {}

  __device__ Index index() const { return index_; }
  __device__ int rank() const { return rank_; }
  __device__ void barrier() const { __syncthreads(); }
  __device__ bool any(bool flag) const { return backend::uniform(__syncthreads_or(flag)) != 0; }

  /// The block's dynamic shared memory. Kokkos hands it out as a generic pointer, which costs
  /// slower instructions. Its head is Kokkos's room for team reductions, which no kernel here uses.
  template <class T>
  __device__ T* scratch() const {
    extern __shared__ __attribute__((aligned(16))) unsigned char emmer_shared_memory[];
    return reinterpret_cast<T*>(emmer_shared_memory);
  }

  __device__ void wave_barrier() const { backend::wave_barrier(); }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  static constexpr bool can_match = true;
  __device__ std::uint32_t ballot(bool flag) const { return __ballot_sync(~0U, flag); }
  __device__ std::uint32_t match(std::uint32_t word) const { return __match_any_sync(~0U, word); }
#else
  static constexpr bool can_match = false;
#endif

  __device__ std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    return backend::shuffle_word(word, mask, shuffle_width);
  }

  template <class T>
  __device__ T shuffle_xor(T const& value, int mask) const {
    return shuffle_by_words(*this, value, mask);
  }

 private:
  Index index_;
  int rank_;
};
#endif

}  // namespace emmer::detail::inline EMMER_ISA::backend
