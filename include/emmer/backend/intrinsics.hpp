#pragma once

// The intrinsics of the backend that is being compiled for. Call them as backend::name, which finds
// that backend's own form if it has one, and else the portable one.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/portable/intrinsics.hpp"

#if defined(__CUDA_ARCH__)
#include "emmer/backend/cuda/intrinsics.hpp"
#define EMMER_NATIVE_TEAM
#elif defined(__HIP_DEVICE_COMPILE__)
#include "emmer/backend/hip/intrinsics.hpp"
#define EMMER_NATIVE_TEAM
#elif defined(__SYCL_DEVICE_ONLY__)
#include "emmer/backend/sycl/intrinsics.hpp"
#endif

// `condition ? a : b`. For a struct, clang would choose between two addresses, and so keep both in
// memory. A macro, since a function would change the code that nvcc makes.
#ifdef __HIP_DEVICE_COMPILE__
#define EMMER_EITHER(condition, a, b) ::emmer::detail::backend::either(condition, a, b)
#else
#define EMMER_EITHER(condition, a, b) ((condition) ? (a) : (b))
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

#if defined(__CUDA_ARCH__)
using namespace cuda;
#elif defined(__HIP_DEVICE_COMPILE__)
using namespace hip;
#elif defined(__SYCL_DEVICE_ONLY__)
using namespace intel;
#else
using namespace portable;
#endif

}  // namespace emmer::detail::inline EMMER_ISA::backend
