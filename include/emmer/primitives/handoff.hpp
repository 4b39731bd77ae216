#pragma once

// Teams of one launch that wait for each other's stores. Each counter starts at 0 and is left so,
// which lets the launch be repeated, or replayed in a graph, with nothing in between.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// As draw_ticket, where each of `teams` draws once.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION unsigned draw_only_ticket(Team const& team, unsigned* counter,
                                                      unsigned teams, unsigned* slot) {
  if (team.rank() == 0) *slot = backend::increment_modulo(counter, teams);
  team.barrier();
  return backend::uniform(*slot);
}

/// Between some teams that produce and some that consume. All producers must have drawn earlier
/// tickets than any consumer, so that they have started by the time one waits.
struct Handoff {
  unsigned* counter;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void produced(Team const& team) const {
    team.barrier();
    if (team.rank() == 0) backend::release_increment(counter);
  }

  /// After this barrier, load_coherent_number sees what the producers stored.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void await(Team const& team, unsigned producers,
                                         unsigned consumers) const {
    if (team.rank() == 0) {
      while (backend::poll(counter) < producers) {
      }
      backend::acquire_for_coherent_loads();
      backend::increment_modulo(counter, producers + consumers);
    }
    team.barrier();
  }
};

}  // namespace emmer::detail::inline EMMER_ISA
