#pragma once

// For CUDA's device pass alone. portable/intrinsics.hpp says what each means.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/portable/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend::cuda {

using namespace portable;

inline constexpr int wave_width = 32;

__device__ __forceinline__ void wave_barrier() {
  __syncwarp();
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word opaque(Word word) {
  if constexpr (sizeof(Word) == 8) {
    asm volatile("" : "+l"(word));
  } else {
    asm volatile("" : "+r"(word));
  }
  return word;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque_address(T* address) {
  return opaque(address);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque_scratch(T* address) {
  auto const offset = static_cast<std::uint32_t>(__cvta_generic_to_shared(address));
  return static_cast<T*>(__cvta_shared_to_generic(opaque(offset)));
}

KOKKOS_FORCEINLINE_FUNCTION void assume_global(void const* address) {
  __builtin_assume(__isGlobal(address));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void mark_dead(Real& real) {
  if constexpr (sizeof(Real) == 8) {
    asm volatile("" : "=d"(real));
  } else {
    asm volatile("" : "=f"(real));
  }
}

KOKKOS_FORCEINLINE_FUNCTION void stop_kernel(char const* message) {
  __assertfail(message, "", 0, "", 1);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return __umulhi(a, b);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* advanced(T* address, int count, int step_bytes) {
  T* moved;
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(moved) : "r"(count), "r"(step_bytes), "l"(address));
  return moved;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t shuffle_word(std::uint32_t word, int mask, int width) {
  return __shfl_xor_sync(0xffffffffU >> (wave_width - width), word, mask);
}

/// The built-in type that loads the most of a `T` at once.
template <class T>
using LoadWord =
    std::conditional_t<alignof(T) >= 16, uint4,
                       std::conditional_t<alignof(T) == 8, uint2, UnsignedOfSize<alignof(T)>>>;

enum class LoadHint { read_only, read_once, coherent };

template <LoadHint Hint, class T>
__device__ __forceinline__ T load_with(T const* address) {
  using Word = LoadWord<T>;
  constexpr int count = sizeof(T) / sizeof(Word);
  auto const* source = reinterpret_cast<Word const*>(address);
  Word words[count];
  EMMER_UNROLL
  for (int i = 0; i < count; ++i) {
    if constexpr (Hint == LoadHint::read_only) words[i] = __ldg(source + i);
    if constexpr (Hint == LoadHint::read_once) words[i] = __ldcs(source + i);
    if constexpr (Hint == LoadHint::coherent) words[i] = __ldcg(source + i);
  }
  T value;
  EMMER_MEMCPY(&value, words, sizeof(T));
  return value;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_read_only(T const* address) {
  return load_with<LoadHint::read_only>(address);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(T const* address) {
  return load_with<LoadHint::read_once>(address);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_coherent(T const* address) {
  return load_with<LoadHint::coherent>(address);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_once(T* address, T const& value) {
  __stcs(reinterpret_cast<LoadWord<T>*>(address), portable::bit_cast<LoadWord<T>>(value));
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t add_in_scratch(std::uint32_t* word, std::uint32_t term) {
  return atomicAdd(word, term);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t aggregated_increment(std::uint32_t* counters, int which) {
#if __CUDA_ARCH__ >= 700
  unsigned const peers = __match_any_sync(__activemask(), which);
  unsigned lower_lanes = 0;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
  unsigned const place = __popc(peers & lower_lanes);
  unsigned const first = place == 0 ? atomicAdd(counters + which, __popc(peers)) : 0;
  return __shfl_sync(peers, first, __ffs(peers) - 1) + place;
#else
  return add_in_scratch(counters + which, 1);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION unsigned increment_modulo(unsigned* counter, unsigned count) {
  return atomicInc(counter, count - 1);
}

#if __CUDA_ARCH__ >= 800
// A full fence would also empty the L1 cache, which has the tables of all resident teams.
KOKKOS_FORCEINLINE_FUNCTION void release_increment(unsigned* counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(__cvta_generic_to_global(counter))
               : "memory");
}

KOKKOS_FORCEINLINE_FUNCTION unsigned release_increment_modulo(unsigned* counter, unsigned count) {
  unsigned held = 0;
  asm volatile("atom.release.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(held)
               : "l"(__cvta_generic_to_global(counter)), "r"(count - 1)
               : "memory");
  return held;
}

KOKKOS_FORCEINLINE_FUNCTION void acquire_for_coherent_loads() {}

/// Under a condition, a load of integers would be waited for at once, to be moved into reals.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_coherent_number(T const* address) {
  T x;
  if constexpr (std::is_same_v<T, float>) {
    asm volatile("ld.global.cg.L2::128B.f32 %0, [%1];" : "=f"(x) : "l"(address));
  } else if constexpr (std::is_same_v<T, double>) {
    asm volatile("ld.global.cg.L2::128B.f64 %0, [%1];" : "=d"(x) : "l"(address));
  } else if constexpr (sizeof(T) == 8) {
    asm volatile("ld.global.cg.L2::128B.v2.f32 {%0, %1}, [%2];"
                 : "=f"(x.re), "=f"(x.im)
                 : "l"(address));
  } else {
    asm volatile("ld.global.cg.L2::128B.v2.f64 {%0, %1}, [%2];"
                 : "=d"(x.re), "=d"(x.im)
                 : "l"(address));
  }
  return x;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy_to_scratch(T* to, T const* from) {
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
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void finish_copies_to_scratch(Team const& team) {
  asm volatile("cp.async.wait_all;" ::: "memory");
  team.barrier();
}
#endif

/// nvcc would work out the scratch's own address again for each access.
template <class T>
class ScratchPointer {
 public:
  __device__ ScratchPointer(T* first, int step)
      : address_(__cvta_generic_to_shared(first)), step_bytes_(step * sizeof(T)) {}

  __device__ __forceinline__ T* next() {
    std::uint32_t const address = opaque(address_);
    address_ = address + step_bytes_;
    return static_cast<T*>(__cvta_shared_to_generic(address));
  }

 private:
  std::uint32_t address_;
  std::uint32_t step_bytes_;
};

}  // namespace emmer::detail::inline EMMER_ISA::backend::cuda
