#pragma once

// For a Kokkos with HIP alone.

#include <Kokkos_Core.hpp>
#include <string>

#include "emmer/backend/instruction_set.hpp"

#define EMMER_RUNTIME(name) hip##name

namespace emmer::detail::inline EMMER_ISA::backend {

using NativeSpace = Kokkos::HIP;
using PointerAttributes = hipPointerAttribute_t;
inline hipStream_t stream_of(NativeSpace const& space) {
  return space.hip_stream();
}
inline int device_of(NativeSpace const& space) {
  return space.hip_device();
}
inline std::string model_of(NativeSpace const& /*space*/) {
  return NativeSpace::hip_device_prop().name;
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
