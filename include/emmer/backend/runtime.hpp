#pragma once

// One spelling for CUDA's and HIP's runtimes, which differ in little but their prefix, and SYCL's
// own.

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>

#include "emmer/backend/instruction_set.hpp"

#if defined(KOKKOS_ENABLE_CUDA)
#include "emmer/backend/cuda/runtime.hpp"
#elif defined(KOKKOS_ENABLE_HIP)
#include "emmer/backend/hip/runtime.hpp"
#elif defined(KOKKOS_ENABLE_SYCL)
#include "emmer/backend/sycl/runtime.hpp"
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

#ifdef EMMER_RUNTIME
inline void check_runtime(EMMER_RUNTIME(Error_t) status) {
  if (status == EMMER_RUNTIME(Success)) return;
  throw std::runtime_error(std::string("emmer: the GPU runtime reports: ") +
                           EMMER_RUNTIME(GetErrorString)(status));
}
#endif

}  // namespace emmer::detail::inline EMMER_ISA::backend
