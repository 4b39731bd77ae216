#pragma once

// Wide loads, cache hints, and words that threads share.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/arch/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::arch {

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
  return arch::bit_cast<T>(word);
#else
  return *address;
#endif
}

template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_as(T* address, T const& value) {
#ifdef EMMER_DEVICE_PASS
  *reinterpret_cast<Word*>(address) = arch::bit_cast<Word>(value);
#else
  *address = value;
#endif
}

/// Evenly spaced addresses in global memory, each made from the one before. A GPU compiler would
/// otherwise work them all out early, and run out of registers.
template <class T>
class Walk {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Walk(T* first, Index step)
      : address_(first), step_bytes_(step * Index{sizeof(T)}) {}

  /// The address need not lie in an array, if it is not used.
  KOKKOS_FORCEINLINE_FUNCTION T* next() {
    T* const address = opaque(address_);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    using Byte = std::conditional_t<std::is_const_v<T>, char const, char>;
    address_ = reinterpret_cast<T*>(reinterpret_cast<Byte*>(address) + step_bytes_);
    return address;
  }

 private:
  T* address_;
  Index step_bytes_;
};

#ifdef __CUDA_ARCH__
/// The same in a team's scratch, whose own address nvcc would work out again for each access.
template <class T>
class ScratchWalk {
 public:
  __device__ ScratchWalk(T* first, int step)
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
#else
template <class T>
class ScratchWalk {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ScratchWalk(T* first, int step) : first_(first), step_(step) {}
  KOKKOS_FORCEINLINE_FUNCTION T* next() { return first_ + step_ * taken_++; }

 private:
  T* first_;
  int step_;
  int taken_ = 0;
};
#endif

KOKKOS_FORCEINLINE_FUNCTION bool is_aligned(void const* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

#ifdef __CUDA_ARCH__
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

/// The same for neighbouring elements, which only a GPU needs to be aligned as a Pack.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, Count> load_pack(T const* first) {
#ifdef EMMER_DEVICE_PASS
  return load_read_only(as_pack<Count>(first));
#else
  Pack<T, Count> pack;
  EMMER_MEMCPY(&pack, first, sizeof(pack));
  return pack;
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

/// The same, as a `Word` like load_as.
template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once_as(T const* address) {
#ifdef __CUDA_ARCH__
  return arch::bit_cast<T>(load_once(reinterpret_cast<Word const*>(address)));
#else
  return load_as<Word>(address);
#endif
}

/// Stores to global memory that the kernel will not use again.
template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_once_as(T* address, T const& value) {
#ifdef __CUDA_ARCH__
  __stcs(reinterpret_cast<LoadWord<Word>*>(address), arch::bit_cast<LoadWord<Word>>(value));
#else
  store_as<Word>(address, value);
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

/// Loads a word that another team may be storing. Kokkos::atomic_load is a loop of exchanges, and
/// on AMD each volatile access waits for the one before.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word poll(Word const* address) {
#ifdef __HIP_DEVICE_COMPILE__
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  return *static_cast<Word const volatile*>(address);
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word* address, Word word) {
#ifdef __HIP_DEVICE_COMPILE__
  __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
  *static_cast<Word volatile*>(address) = word;
#endif
}

/// Adds atomically to a word of a team's scratch, and returns what it held. Kokkos's atomics would
/// take it for global memory.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t add_in_scratch(std::uint32_t* word, std::uint32_t term) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return atomicAdd(word, term);
#else
  return Kokkos::atomic_fetch_add(word, term);
#endif
}

/// Adds 1 to counters[which], in scratch, and returns what it held. It is for few counters, where
/// a wave's threads would otherwise take turns at one.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t take_number(std::uint32_t* counters, int which) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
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

/// One byte of an unsigned integer, counted from the lowest.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION unsigned byte_of(Word word, int byte) {
#ifdef __CUDA_ARCH__
  auto const low = static_cast<unsigned>(word);
  if constexpr (sizeof(Word) == 8) {
    return __byte_perm(low, static_cast<unsigned>(word >> 32U), byte) % 256;
  } else {
    return __byte_perm(low, 0, 0x4440 | byte);
  }
#else
  return static_cast<unsigned>(word >> 8 * byte) % 256;
#endif
}

/// The widest integer that an array of `T` can be moved in.
template <class T>
using WordOf = UnsignedOfSize<lesser(alignof(T), 8)>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION WordOf<T> load_word(T const& object, int word) {
#ifdef EMMER_DEVICE_PASS
  return reinterpret_cast<WordOf<T> const*>(&object)[word];
#else
  WordOf<T> bits;
  EMMER_MEMCPY(&bits, reinterpret_cast<char const*>(&object) + word * sizeof(bits), sizeof(bits));
  return bits;
#endif
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_word(T& object, int word, WordOf<T> bits) {
#ifdef EMMER_DEVICE_PASS
  reinterpret_cast<WordOf<T>*>(&object)[word] = bits;
#else
  EMMER_MEMCPY(reinterpret_cast<char*>(&object) + word * sizeof(bits), &bits, sizeof(bits));
#endif
}

/// Brings to a CPU's L2 cache the line at `bytes` past `address`, which may lie outside any array.
EMMER_HOST_INLINE void prefetch([[maybe_unused]] void const* address,
                                [[maybe_unused]] Index bytes = 0) {
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  auto* const line = reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(address) + bytes);
  __builtin_prefetch(line, 0, 2);
#endif
}

/// The same, but to the L1 cache, for a line that is needed soon.
EMMER_HOST_INLINE void prefetch_near([[maybe_unused]] void const* address,
                                     [[maybe_unused]] Index bytes) {
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  auto* const line = reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(address) + bytes);
  __builtin_prefetch(line, 0, 3);
#endif
}

/// Brings to L2 each line of `count` elements.
template <class T>
EMMER_HOST_INLINE void prefetch_elements(T const* first, int count, Index bytes_ahead = 0) {
  EMMER_UNROLL
  for (int byte = 0; byte < count * static_cast<int>(sizeof(T)); byte += cache_line_bytes)
    prefetch(first, bytes_ahead + byte);
}

/// How far ahead of a stream to prefetch. Hardware prefetchers stop at the end of each page.
inline constexpr Index stream_ahead_bytes = 2048;

}  // namespace emmer::detail::inline EMMER_ISA::arch
