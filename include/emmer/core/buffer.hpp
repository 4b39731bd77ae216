#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <type_traits>

#include "emmer/core/integer.hpp"

namespace emmer::detail {

template <class T, class Memory, class Space>
Kokkos::View<T*, Memory> allocate(Space const& space, std::string const& label, Index count) {
  auto const extent = static_cast<std::size_t>(count);
  if constexpr (std::is_same_v<Memory, typename Space::memory_space>) {
    typename Space::execution_space const& instance = space;
    return Kokkos::View<T*, Memory>(
        Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, label), extent);
  } else {
    return Kokkos::View<T*, Memory>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extent);
  }
}

template <class Space, class T, class Memory>
void allocate_array(Space const& space, char const* label, Kokkos::View<T*, Memory>& array,
                    Index count) {
  array = allocate<T, Memory>(space, label, count);
}

template <class T, class Space>
Kokkos::View<T*, typename Space::memory_space> zeros(Space const& space, std::string const& label,
                                                     Index count) {
  typename Space::execution_space const& instance = space;
  return Kokkos::View<T*, typename Space::memory_space>(Kokkos::view_alloc(instance, label),
                                                        static_cast<std::size_t>(count));
}

/// The first address from `room` on where a `T` may lie.
template <class T>
KOKKOS_FUNCTION T* aligned_for(void* room) {
  auto const skipped = (0 - reinterpret_cast<std::uintptr_t>(room)) % alignof(T);
  return reinterpret_cast<T*>(static_cast<unsigned char*>(room) + skipped);
}

/// The room that a `T` takes in an array. A type that stands for no data specializes it to 0.
template <class T>
inline constexpr Index stored_bytes = sizeof(T);

/// The room for `count` objects, and for aligning them.
template <class T>
constexpr Index bytes_for(Index count) {
  constexpr Index slack = alignof(T) > alignof(std::max_align_t) ? alignof(T) : 0;
  return count * stored_bytes<T> + slack;
}

/// Uninitialized memory that only grows.
template <class Memory>
class Buffer {
 public:
  Index size() const { return static_cast<Index>(bytes_.size()); }
  unsigned char* data() const { return bytes_.data(); }

  template <class T, class Space>
  T* reserve(Space const& space, char const* label, Index count) {
    if (size() < bytes_for<T>(count)) grow(space, label, bytes_for<T>(count));
    return aligned_for<T>(data());
  }

  /// To `wanted` bytes if that is more and there is room, and else to `needed`.
  template <class Space>
  [[gnu::cold]] void grow(Space const& space, char const* label, Index needed, Index wanted = 0) {
    if (bytes_.is_allocated()) space.fence(label);
    bytes_ = {};  // Freed first, so that the peak is the new size alone.
    try {
      bytes_ = allocate<unsigned char, Memory>(space, label, greater(needed, wanted));
    } catch (std::exception const&) {
      if (wanted <= needed) throw;
      bytes_ = allocate<unsigned char, Memory>(space, label, needed);
    }
  }

 private:
  Kokkos::View<unsigned char*, Memory> bytes_;
};

}  // namespace emmer::detail
