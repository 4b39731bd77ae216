#pragma once

// For a Kokkos with SYCL alone.

#include <Kokkos_Core.hpp>
#include <string>

#include "emmer/backend/instruction_set.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

inline std::string model_of(Kokkos::SYCL const& space) {
  return space.sycl_queue().get_device().get_info<sycl::info::device::name>();
}

/// After all that the instance has been given, and before all that it will be.
template <class Commands>
sycl::event submit_in_order(Kokkos::SYCL const& space, Commands const& commands) {
  sycl::queue& queue = space.sycl_queue();
  sycl::event const event = queue.submit(commands);
  if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier({event});
  return event;
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
