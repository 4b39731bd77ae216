#pragma once

// What the functions of emmer::team share. They run on the user's own Kokkos team.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>

#include "emmer/arch/instruction_set.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"

namespace emmer::detail::inline EMMER_ISA::arch {

/// Runs work(i) for each i below `count`, on all of a team's threads and lanes, and waits for them.
template <class Member, Integer Count, class Work>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_team(Member const& member, Count count,
                                                  Work const& work) {
  Kokkos::parallel_for(Kokkos::TeamVectorRange(member, count), work);
  member.team_barrier();
}

/// Takes `bytes` from a copy of a team's scratch space, or gives null if that level has too few.
template <class Scratch>
KOKKOS_FORCEINLINE_FUNCTION void* try_scratch(Scratch& space, std::size_t bytes, int level) {
#ifdef KOKKOS_ENABLE_DEBUG
  // Here Kokkos prints a message when it refuses, and has no way to ask what is left.
  struct Members {
    char const* next[2];
    char const* end[2];
    int others[3];
  };
  static_assert(sizeof(Members) == sizeof(Scratch));
  Members members{};
  memcpy(&members, &space, sizeof(members));
  if (bytes > static_cast<std::size_t>(members.end[level] - members.next[level])) return nullptr;
#endif
  // get_shmem_aligned does not notice when aligning alone passes the end.
  return space.get_shmem(bytes, level);
}

/// Whether a View of rank 1 has one element in several places, and so cannot be written.
template <AnyView View>
KOKKOS_FORCEINLINE_FUNCTION bool repeats_an_element(View const& view) {
  return strided(view).stride == 0;
}

/// Aborts unless x and y suit a `rows` x `cols` matrix and start apart. A kernel can neither throw
/// nor compose text, so the caller gives both messages whole.
template <AnyView X, AnyView Y>
KOKKOS_FORCEINLINE_FUNCTION void check_team_vectors(Index rows, Index cols, X const& x, Y const& y,
                                                    char const* if_extents_differ,
                                                    char const* if_overlapping) {
  if (extent_of(x) != cols || extent_of(y) != rows) Kokkos::abort(if_extents_differ);
  if (repeats_an_element(y) ||
      (rows > 0 && cols > 0 && static_cast<void const*>(x.data()) == y.data()))
    Kokkos::abort(if_overlapping);
}

}  // namespace emmer::detail::inline EMMER_ISA::arch
