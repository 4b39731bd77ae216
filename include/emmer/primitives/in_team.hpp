#pragma once

// What the functions of emmer::team share. They run on the user's own Kokkos team.

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstring>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// Runs work(i) for each i below `count`, on all of a team's threads and lanes, and waits for them.
template <class Member, Integer Count, class Work>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_team(Member const& member, Count count,
                                                  Work const& work) {
  Kokkos::parallel_for(Kokkos::TeamVectorRange(member, count), work);
  member.team_barrier();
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
  if (extent_of(x) != cols || extent_of(y) != rows) backend::stop_kernel(if_extents_differ);
  if (repeats_an_element(y) ||
      (rows > 0 && cols > 0 && static_cast<void const*>(x.data()) == y.data()))
    backend::stop_kernel(if_overlapping);
}

}  // namespace emmer::detail::inline EMMER_ISA
