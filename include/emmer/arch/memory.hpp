#pragma once

// Wide loads and cache hints.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/arch/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::arch {

inline constexpr int cache_line_bytes = 64;

/// The widest load of a GPU thread.
inline constexpr int pack_bytes = 16;

/// Neighbouring elements that one instruction moves. A single element needs no more alignment than
/// its own.
template <class T, int Count>
struct alignas(Count == 1 ? alignof(T) : lesser(sizeof(T) * Count, pack_bytes)) Pack {
  T element[Count];
};

template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, Count> const* as_pack(T const* data) {
  return reinterpret_cast<Pack<T, Count> const*>(data);
}

/// Loads a `T` as a `Word` of the same size, whose greater alignment allows a wider instruction.
template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION T load_as(T const* address) {
#ifdef EMMER_DEVICE_PASS
  Word const word = *reinterpret_cast<Word const*>(address);
  return Kokkos::bit_cast<T>(word);
#else
  return *address;
#endif
}

template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_as(T* address, T const& value) {
#ifdef EMMER_DEVICE_PASS
  *reinterpret_cast<Word*>(address) = Kokkos::bit_cast<Word>(value);
#else
  *address = value;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION bool is_aligned(void const* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

#ifdef __CUDA_ARCH__
/// The built-in type that loads the most of a `T` at once.
template <class T>
using LoadWord = std::conditional_t<alignof(T) >= 16, uint4,
                                    std::conditional_t<alignof(T) == 8, uint2, unsigned>>;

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
  memcpy(&value, words, sizeof(T));
  return value;
}
#endif

/// Loads global memory that the kernel does not write.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_read_only(T const* address) {
#ifdef __CUDA_ARCH__
  return load_with<LoadHint::read_only>(address);
#else
  return *address;
#endif
}

/// Loads global memory that is read only once, and so should not push other data out of the cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(T const* address) {
#ifdef __CUDA_ARCH__
  return load_with<LoadHint::read_once>(address);
#else
  return *address;
#endif
}

/// Loads what another team of this launch wrote before a memory fence.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_coherent(T const* address) {
#ifdef __CUDA_ARCH__
  return load_with<LoadHint::coherent>(address);
#else
  return *address;
#endif
}

/// Brings to a CPU's L2 cache the line at `bytes` past `address`, which may lie outside any array.
EMMER_HOST_INLINE void prefetch([[maybe_unused]] void const* address,
                                [[maybe_unused]] Index bytes = 0) {
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  __builtin_prefetch(
      reinterpret_cast<void const*>(reinterpret_cast<std::intptr_t>(address) + bytes), 0, 2);
#endif
}

/// The same for each line of `count` elements.
template <class T>
EMMER_HOST_INLINE void prefetch_elements(T const* first, int count, Index bytes_ahead = 0) {
  EMMER_UNROLL
  for (int byte = 0; byte < count * static_cast<int>(sizeof(T)); byte += cache_line_bytes)
    prefetch(first, bytes_ahead + byte);
}

/// How far ahead of a stream to prefetch. Hardware prefetchers stop at the end of each page.
inline constexpr Index stream_ahead_bytes = 2048;

}  // namespace emmer::detail::arch
