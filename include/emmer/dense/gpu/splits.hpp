#pragma once

// Where rows are too few to fill the device, several teams split the columns of a block of rows,
// and the last to finish adds up their sums in a fixed order.

#include <Kokkos_Core.hpp>

#include "emmer/backend/space.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/dense/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

inline constexpr int gemv_threads = 256;

/// The teams that keep the device's memory busy.
template <class Space>
Index teams_to_fill(Space const& space, GemvSettings const& settings = {}) {
  return greater<Index>(
      backend::resident_threads(space) * settings.gpu_fill_percent / 100 / gemv_threads, 1);
}

/// A barrier, after which the last team may read what the others wrote before theirs.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool is_last_to_arrive(Team const& team, unsigned* arrivals,
                                                   int splits) {
  team.barrier();
  bool last = false;
  if (team.rank() == 0) {
    Kokkos::memory_fence();
    last = Kokkos::atomic_fetch_add(arrivals, 1U) + 1 == static_cast<unsigned>(splits);
    if (last) {
      *arrivals = 0;
      Kokkos::memory_fence();
    }
  }
  return team.any(last);
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
