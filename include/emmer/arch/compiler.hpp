#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/arch/instruction_set.hpp"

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

namespace emmer::detail::inline EMMER_ISA::arch {

/// `word`, with its origin hidden from a GPU compiler. That would otherwise spend registers on the
/// parts that it was made from, or on what it has derived from it before, or put off
/// making it until inside a branch.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word opaque(Word word) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Word) == 8) {
    asm volatile("" : "+l"(word));
  } else {
    asm volatile("" : "+r"(word));
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(word));
#endif
  return word;
}

/// The same for an address in global memory, but not on AMD, whose loads are slower from an address
/// that might lie anywhere.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque_address(T* address) {
#ifdef __CUDA_ARCH__
  return opaque(address);
#else
  return address;
#endif
}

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

/// `value`, which is the same in all of a wave's lanes. Told so, AMD's compiler branches on it for
/// the whole wave. A loop that holds a barrier must end on such a value, or it masks lanes out.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T uniform(T value) {
#ifdef __HIP_DEVICE_COMPILE__
  auto const low =
      static_cast<std::uint32_t>(__builtin_amdgcn_readfirstlane(static_cast<int>(value)));
  if constexpr (sizeof(T) == 8) {
    std::int64_t const high = __builtin_amdgcn_readfirstlane(static_cast<int>(value >> 32));
    return static_cast<T>(high << 32 | low);
  } else {
    return static_cast<T>(low);
  }
#else
  return value;
#endif
}

/// The condition on which a team's thread stops the kernel, which is a way out of the loops around
/// it. On AMD, the wave's other lanes go with it.
KOKKOS_FORCEINLINE_FUNCTION bool must_stop(bool has_fault) {
#ifdef __HIP_DEVICE_COMPILE__
  return __any(has_fault) != 0;
#else
  return has_fault;
#endif
}

/// Kokkos::abort, whose forms for GPUs give each thread of the kernel a stack. `message` has no %.
KOKKOS_FORCEINLINE_FUNCTION void stop_kernel(char const* message) {
#ifdef __CUDA_ARCH__
  __assertfail(message, "", 0, "", 1);
#elif defined(__HIP_DEVICE_COMPILE__)
  __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), message,
                                 __builtin_strlen(message) + 1, /*is_last=*/1);
  __builtin_trap();
#else
  Kokkos::abort(message);
#endif
}

/// Kokkos::bit_cast, without HIP's memcpy.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To bit_cast(From const& from) {
#ifdef __HIP_DEVICE_COMPILE__
  return __builtin_bit_cast(To, from);
#else
  return Kokkos::bit_cast<To>(from);
#endif
}

/// `condition ? a : b`. For a struct, clang would choose between two addresses, and so keep both in
/// memory. A macro, since a function would change the code that nvcc makes.
#ifdef __HIP_DEVICE_COMPILE__
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T either(bool condition, T const& a, T const& b) {
  T chosen = b;
  if (condition) chosen = a;
  return chosen;
}
#define EMMER_EITHER(condition, a, b) ::emmer::detail::arch::either(condition, a, b)
#else
#define EMMER_EITHER(condition, a, b) ((condition) ? (a) : (b))
#endif

/// The upper half of a product.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32U);
#endif
}

/// Tells a GPU compiler that the register of `real` is free: nothing depends on its value until it
/// is next set, though that may be under a condition.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void forget([[maybe_unused]] Real& real) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == 8) {
    asm volatile("" : "=d"(real));
  } else {
    asm volatile("" : "=f"(real));
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "=v"(real));
#endif
}

}  // namespace emmer::detail::inline EMMER_ISA::arch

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
