#pragma once

// The user's own Kokkos team, as one row of GPU threads that can shuffle.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// Threads that work in groups of `width`, a power of two up to shuffle_width that divides `size`.
/// A whole group may shuffle while the others do not.
struct ThreadGroups {
  int rank;
  int size;
  int width;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T shuffle_xor(T const& value, int mask) const {
    return shuffle_by_words(*this, value, mask);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t shuffle_word(std::uint32_t word, int mask) const {
    return backend::shuffle_word(word, mask, width);
  }
};

/// Calls work(groups) on the team's threads and their vector lanes alike, but for any left over
/// after the last whole group. Without CUDA or HIP, each thread is a group.
template <class Member, class Work>
KOKKOS_FORCEINLINE_FUNCTION void with_thread_groups([[maybe_unused]] Member const& member,
                                                    Work const& work) {
#ifdef EMMER_NATIVE_TEAM
  auto const rank = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  auto const threads = static_cast<int>(blockDim.y * blockDim.x);
  int const width = lesser(1 << (31 - __clz(threads)), shuffle_width);
  if (rank < (threads & -width)) work(ThreadGroups{rank, threads & -width, width});
#else
  Kokkos::single(Kokkos::PerThread(member),
                 [&] { work(ThreadGroups{member.team_rank(), member.team_size(), 1}); });
#endif
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
