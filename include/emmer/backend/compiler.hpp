#pragma once

// Hints for the compilers: unrolling, inlining, and what keeps a CPU's code free of branches.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/backend/instruction_set.hpp"

// Defined while a GPU compiler makes device code.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define EMMER_DEVICE_PASS
#endif

// Arrays stay in registers only if every loop over them is unrolled whole.
#if defined(EMMER_DEVICE_PASS) || (defined(__clang__) && !defined(__NVCC__))
#define EMMER_UNROLL _Pragma("unroll")
#define EMMER_NO_UNROLL _Pragma("unroll 1")
#elif defined(__NVCC__)
// nvcc passes GCC's pragma on to the host compiler, after a warning that it does not know it.
#define EMMER_UNROLL \
  _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 64") _Pragma("nv_diag_default 1675")
#define EMMER_NO_UNROLL
#elif defined(__GNUC__)
#define EMMER_UNROLL _Pragma("GCC unroll 64")
#define EMMER_NO_UNROLL
#else
#define EMMER_UNROLL
#define EMMER_NO_UNROLL
#endif

// Before a function template for host and device that host code calls with a host lambda.
#ifdef __NVCC__
#define EMMER_TAKES_HOST_LAMBDAS _Pragma("nv_exec_check_disable")
#else
#define EMMER_TAKES_HOST_LAMBDAS
#endif

// HIP's memcpy is a loop over bytes, which can leave each byte in a register of its own.
#ifdef __HIP_DEVICE_COMPILE__
#define EMMER_MEMCPY __builtin_memcpy
#else
#define EMMER_MEMCPY memcpy
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

/// All ones or zero. A CPU's compiler cannot see which condition it came from, and so cannot turn
/// arithmetic on it back into a branch.
inline std::int64_t mask_of(bool condition) {
  std::int64_t mask = -std::int64_t{condition};
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  asm("" : "+r"(mask));
#endif
  return mask;
}

/// Keeps a CPU's compiler from vectorizing the loop over `counter`, where that has so few rounds
/// that the set-up would cost more than the vectors save.
inline void keep_scalar([[maybe_unused]] std::int64_t counter) {
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  asm volatile("" : : "r"(counter));
#endif
}

}  // namespace emmer::detail::inline EMMER_ISA::backend

// Keeps one copy of a large, free device function. On AMD a call could take the kernel past the
// registers that its largest team can have. So could one on NVIDIA with relocatable device code,
// unless the function is static.
#if defined(__CUDACC_RDC__)
#define EMMER_ONE_COPY static __attribute__((noinline))
#elif defined(__GNUC__) && !defined(__HIP_DEVICE_COMPILE__)
#define EMMER_ONE_COPY __attribute__((noinline))
#else
#define EMMER_ONE_COPY
#endif

// Inlining of functions that only CPU kernels call.
#if defined(__GNUC__)
#define EMMER_HOST_INLINE inline __attribute__((always_inline))
#define EMMER_NO_INLINE __attribute__((noinline))
#define EMMER_INLINE_LAMBDA __attribute__((always_inline))
#else
#define EMMER_HOST_INLINE inline
#define EMMER_NO_INLINE
#define EMMER_INLINE_LAMBDA
#endif
