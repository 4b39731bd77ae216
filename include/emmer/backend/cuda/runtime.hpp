#pragma once

// For a Kokkos with CUDA alone.

#include <Kokkos_Core.hpp>
#include <string>

#include "emmer/backend/instruction_set.hpp"

#define EMMER_RUNTIME(name) cuda##name

namespace emmer::detail::inline EMMER_ISA::backend {

using NativeSpace = Kokkos::Cuda;
using PointerAttributes = cudaPointerAttributes;
inline cudaStream_t stream_of(NativeSpace const& space) {
  return space.cuda_stream();
}
inline int device_of(NativeSpace const& space) {
  return space.cuda_device();
}
inline std::string model_of(NativeSpace const& space) {
  return space.cuda_device_prop().name;
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
