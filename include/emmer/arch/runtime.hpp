#pragma once

// One spelling for CUDA's and HIP's runtimes, which differ in little but their prefix.

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>

#include "emmer/arch/instruction_set.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)

namespace emmer::detail::inline EMMER_ISA::arch {

#ifdef KOKKOS_ENABLE_CUDA
#define EMMER_RUNTIME(name) cuda##name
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
#else
#define EMMER_RUNTIME(name) hip##name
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
#endif

inline void check_runtime(EMMER_RUNTIME(Error_t) status) {
  if (status == EMMER_RUNTIME(Success)) return;
  throw std::runtime_error(std::string("emmer: the GPU runtime reports: ") +
                           EMMER_RUNTIME(GetErrorString)(status));
}

}  // namespace emmer::detail::inline EMMER_ISA::arch

#endif
