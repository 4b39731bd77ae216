#pragma once

// Copies from global memory into a team's scratch. Where the GPU makes them in the background, a
// thread can have any number in flight, and they take no registers.

#include <Kokkos_Core.hpp>
#include <cstring>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"

namespace emmer::detail::inline EMMER_ISA::arch {

/// `T` is aligned to 4, 8 or 16 bytes.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy_to_scratch(T* to, T const* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  auto const target = static_cast<unsigned>(__cvta_generic_to_shared(to));
  EMMER_UNROLL
  for (unsigned byte = 0; byte < sizeof(T); byte += alignof(T)) {
    auto const source = __cvta_generic_to_global(from) + byte;
    if constexpr (alignof(T) == 16) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target + byte), "l"(source));
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(target + byte), "l"(source),
                   "n"(alignof(T)));
    }
  }
#elif defined(EMMER_DEVICE_PASS)
  *to = *from;
#else
  EMMER_MEMCPY(to, from, sizeof(T));
#endif
}

/// A barrier, after which the team sees all that its threads have copied.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void finish_copies_to_scratch(Team const& team) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  team.barrier();
}

}  // namespace emmer::detail::inline EMMER_ISA::arch
