#pragma once

// From a GPU kernel, which knows only a team type, to a launch of Kokkos teams.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/backend/portable/team.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/core/integer.hpp"

#ifdef KOKKOS_ENABLE_SYCL
#include "emmer/backend/sycl/team_launcher.hpp"
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

/// The launch bounds that leave registers for a kernel's resident teams. Kokkos refuses a launch
/// unless the teams of its bounds fit on the card with their scratch, and a program may run on a
/// smaller card than it was built for. So the same threads are stated as one large team, or two.
template <class Kernel>
struct Bounds {
  static constexpr int resident_teams =
      clamped(max_bounded_threads / Kernel::threads, 1, Kernel::resident_teams);
  static constexpr int resident_threads = resident_teams * Kernel::threads;
  static constexpr int teams = resident_threads > 1024 ? 2 : 1;
  static constexpr int threads = resident_threads / teams;
};

/// Whether the device that `space` runs on can hold a kernel's bounds. Every one can where the
/// teams have up to 768 threads.
template <class Kernel, class Space>
bool can_launch([[maybe_unused]] Space const& space) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>) {
    return Bounds<Kernel>::teams * Kernel::threads <=
           space.cuda_device_prop().maxThreadsPerMultiProcessor;
  }
#endif
  return true;
}

template <class Kernel>
struct TeamFunctor {
  Kernel kernel;
  Index first_team;
  int scratch_bytes;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Member const& member) const {
#ifdef EMMER_NATIVE_TEAM
    // Kokkos wraps this in a loop over the league that runs once. Hiding the rank's origin keeps
    // the compiler from hoisting all that depends on it out of that loop, into registers.
    int const rank = backend::opaque(member.team_rank());
    __builtin_assume(rank >= 0 && rank < Kernel::threads);
    kernel(NativeTeam(first_team + member.league_rank(), rank));
    if constexpr (requires { requires Kernel::short_of_registers; }) leave_league_loop(member);
#else
    if constexpr (!has_native_teams) {
      kernel(PortableTeam<Member>(member, first_team + member.league_rank(),
                                  member.team_shmem().get_shmem_aligned(scratch_bytes, 16)));
    }
#endif
  }
};

/// NVIDIA's scratch is taken from the L1 cache. A kernel that needs that more than it needs threads
/// says for what share of those there should be scratch.
template <class Kernel, class Policy>
auto with_occupancy(Policy const& policy) {
  if constexpr (requires { requires Kernel::scratch_percent > 0; }) {
    return Kokkos::Experimental::prefer(
        policy, Kokkos::Experimental::DesiredOccupancy{Kernel::scratch_percent});
  } else {
    return policy;
  }
}

template <class Space>
struct TeamLauncher {
  static int offered_scratch_bytes() {
    return has_native_teams ? Kokkos::TeamPolicy<Space>::scratch_size_max(0) : 0;
  }

  template <class Kernel>
  static void launch(Space const& space, char const* label, Index teams, int scratch_bytes,
                     Kernel const& kernel) {
    using Policy =
        Kokkos::TeamPolicy<Space,
                           Kokkos::LaunchBounds<Bounds<Kernel>::threads, Bounds<Kernel>::teams>,
                           Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    int const threads = team_size_of(kernel);
    int padding = 0;
    if constexpr (!has_native_teams) {
      scratch_bytes += PortableTeam<typename Policy::member_type>::extra_scratch_bytes(threads);
      padding = 16;
    }
    // HIP counts the threads of a launch in 32 bits.
    constexpr Index max_teams = (Index{1} << 31) / Kernel::threads;
    for (Index first = 0; first < teams; first += max_teams) {
      Policy policy(space, static_cast<int>(lesser(teams - first, max_teams)), threads);
      policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + padding));
      Kokkos::parallel_for(label, with_occupancy<Kernel>(policy),
                           TeamFunctor<Kernel>{kernel, first, scratch_bytes});
    }
  }
};

#ifdef KOKKOS_ENABLE_SYCL
template <>
struct TeamLauncher<Kokkos::SYCL> : WorkGroupLauncher {};
#endif

/// A kernel that may be launched with more scratch than every GPU has.
template <class Kernel>
concept TakesOfferedScratch = Kernel::takes_offered_scratch;

/// The scratch that this device and this Kokkos offer each of a kernel's resident teams. On AMD,
/// and on CUDA from Kokkos 5.2, it is more than every GPU has.
template <class Space, TakesOfferedScratch Kernel>
int offered_scratch_bytes() {
  return TeamLauncher<Space>::offered_scratch_bytes() / Bounds<Kernel>::resident_teams;
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
