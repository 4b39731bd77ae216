#pragma once

// For a Kokkos with SYCL alone. Its TeamPolicy leaves the size of a sub-group to the compiler, so
// teams go to the instance's queue directly.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <stdexcept>

#include "emmer/backend/announced_kernel.hpp"
#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/backend/sycl/runtime.hpp"
#include "emmer/backend/sycl/team.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/core/plain_text.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

template <class Argument>
struct WorkGroupKernel {
  using Scratch = sycl::local_accessor<Pack<std::uint32_t, 4>>;

  Argument argument;
  Index first_team;
  Scratch scratch;

  [[sycl::reqd_sub_group_size(sub_group_size)]] void operator()(sycl::nd_item<1> item) const {
    functor_in(argument)(SubGroupTeam(
        item, first_team, scratch.template get_multi_ptr<sycl::access::decorated::no>().get()));
  }
};

struct WorkGroupLauncher {
  static int offered_scratch_bytes() { return max_scratch_bytes; }

  template <class Kernel>
  static void launch(Kokkos::SYCL const& space, char const* label, Index teams, int scratch_bytes,
                     Kernel const& kernel) {
    // A device with more would hide the fault.
    if (scratch_bytes > max_scratch_bytes)
      throw std::logic_error(plain_text(label, " asks for ", scratch_bytes, " bytes of scratch"));
    std::size_t const threads = team_size_of(kernel);
    // A program may be built to count the threads of a launch in an int.
    constexpr Index max_teams = (Index{1} << 30) / Kernel::threads;
    for (Index first = 0; first < teams; first += max_teams) {
      AnnouncedKernel const announced(space, label);
      with_kernel_argument(space, kernel, [&]<class Argument>(Argument const& argument) {
        using Launched = WorkGroupKernel<Argument>;
        return submit_in_order(space, [&](sycl::handler& commands) {
          commands.depends_on(readiness_of(argument));
          typename Launched::Scratch const scratch(scratch_bytes / pack_bytes + 1, commands);
          commands.parallel_for(
              sycl::nd_range<1>(lesser(teams - first, max_teams) * threads, threads),
              Launched{argument, first, scratch});
        });
      });
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::backend
