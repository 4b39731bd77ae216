#pragma once

// For HIP's device pass alone. portable/intrinsics.hpp says what each means.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/portable/intrinsics.hpp"

namespace emmer::detail::inline EMMER_ISA::backend::hip {

using namespace portable;

#if defined(__GFX8__) || defined(__GFX9__)
inline constexpr int wave_width = 64;
#else
inline constexpr int wave_width = 32;
#endif

__device__ __forceinline__ void wave_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word opaque(Word word) {
  asm volatile("" : "+v"(word));
  return word;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void mark_dead(Real& real) {
  asm volatile("" : "=v"(real));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T uniform(T value) {
  auto const low =
      static_cast<std::uint32_t>(__builtin_amdgcn_readfirstlane(static_cast<int>(value)));
  if constexpr (sizeof(T) == 8) {
    std::int64_t const high = __builtin_amdgcn_readfirstlane(static_cast<int>(value >> 32));
    return static_cast<T>(high << 32 | low);
  } else {
    return static_cast<T>(low);
  }
}

KOKKOS_FORCEINLINE_FUNCTION bool must_stop(bool has_fault) {
  return __any(has_fault) != 0;
}

KOKKOS_FORCEINLINE_FUNCTION void stop_kernel(char const* message) {
  // No library of the device has a strlen, which the builtin may call.
  int length = 0;
  while (opaque<int>(message[length]) != 0) ++length;
  __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), message, length + 1, /*is_last=*/1);
  __builtin_trap();
}

/// Kokkos's uses HIP's memcpy.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To bit_cast(From const& from) {
  return __builtin_bit_cast(To, from);
}

/// For EMMER_EITHER.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T either(bool condition, T const& a, T const& b) {
  T chosen = b;
  if (condition) chosen = a;
  return chosen;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t shuffle_word(std::uint32_t word, int mask,
                                                       int /*width*/) {
  return __shfl_xor(word, mask);
}

/// Each volatile access would wait for the one before.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word poll(Word const* address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word* address, Word word) {
  __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t add_in_scratch(std::uint32_t* word, std::uint32_t term) {
  return atomicAdd(word, term);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t aggregated_increment(std::uint32_t* counters, int which) {
  return add_in_scratch(counters + which, 1);
}

}  // namespace emmer::detail::inline EMMER_ISA::backend::hip
