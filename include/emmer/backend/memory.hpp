#pragma once

// Wide loads and stores, on any backend.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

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
  return backend::bit_cast<T>(word);
#else
  return *address;
#endif
}

template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_as(T* address, T const& value) {
#ifdef EMMER_DEVICE_PASS
  *reinterpret_cast<Word*>(address) = backend::bit_cast<Word>(value);
#else
  *address = value;
#endif
}

/// load_once, as a `Word` like load_as.
template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once_as(T const* address) {
#ifdef EMMER_DEVICE_PASS
  return backend::bit_cast<T>(backend::load_once(reinterpret_cast<Word const*>(address)));
#else
  return *address;
#endif
}

template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_once_as(T* address, T const& value) {
#ifdef EMMER_DEVICE_PASS
  backend::store_once(reinterpret_cast<Word*>(address), backend::bit_cast<Word>(value));
#else
  *address = value;
#endif
}

/// load_read_only for neighbouring elements, which only a GPU needs to be aligned as a Pack.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, Count> load_pack(T const* first) {
#ifdef EMMER_DEVICE_PASS
  return backend::load_read_only(as_pack<Count>(first));
#else
  Pack<T, Count> pack;
  EMMER_MEMCPY(&pack, first, sizeof(pack));
  return pack;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION bool is_aligned(void const* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

/// The widest integer that an array of `T` can be moved in.
template <class T>
using WordOf = UnsignedOfSize<lesser(alignof(T), 8)>;

template <class T>
inline constexpr int words_in = sizeof(T) / lesser(alignof(T), 8);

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

/// Evenly spaced addresses in global memory, each made from the one before. A GPU compiler would
/// otherwise work them all out early, and run out of registers.
template <class T>
class StridedPointer {
 public:
  KOKKOS_FORCEINLINE_FUNCTION StridedPointer(T* first, Index step)
      : address_(first), step_bytes_(step * Index{sizeof(T)}) {}

  /// The address need not lie in an array, if it is not used.
  KOKKOS_FORCEINLINE_FUNCTION T* next() {
    T* const address = backend::opaque(address_);
    backend::assume_global(address);
    using Byte = std::conditional_t<std::is_const_v<T>, char const, char>;
    address_ = reinterpret_cast<T*>(reinterpret_cast<Byte*>(address) + step_bytes_);
    return address;
  }

 private:
  T* address_;
  Index step_bytes_;
};

}  // namespace emmer::detail::inline EMMER_ISA::backend
