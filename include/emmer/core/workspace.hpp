#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "emmer/core/context.hpp"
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

/// Uninitialized memory that only grows.
template <class Memory>
class Buffer {
 public:
  template <class T, class Space>
  T* reserve(Space const& space, char const* label, Index count) {
    constexpr Index slack = alignof(T) > alignof(std::max_align_t) ? alignof(T) : 0;
    Index const bytes = count * stored_bytes<T> + slack;
    if (static_cast<Index>(bytes_.size()) < bytes) {
      if (bytes_.is_allocated()) space.fence(label);
      bytes_ = {};  // Freed first, so that the peak is the new size alone.
      bytes_ = allocate<unsigned char, Memory>(space, label, bytes);
    }
    return aligned_for<T>(bytes_.data());
  }

 private:
  Kokkos::View<unsigned char*, Memory> bytes_;
};

/// Room for `count` objects, good until the next call for workspace. All families share it.
template <class T, class Space>
T* workspace(Context<Space>& context, Index count) {
  return resource<Buffer<typename Space::memory_space>>(context).template reserve<T>(
      context.space(), "emmer::context::workspace", count);
}

template <class Memory>
struct Counters {
  Kokkos::View<unsigned*, Memory> zeros;
};

/// At least `count` counters that are 0, and that each kernel must leave so.
template <class Space>
unsigned* zeroed_counters(Context<Space>& context, Index count) {
  char const* const label = "emmer::context::counters";
  auto& counters = resource<Counters<typename Space::memory_space>>(context).zeros;
  if (static_cast<Index>(counters.size()) < count) {
    if (counters.is_allocated()) context.space().fence(label);
    counters = zeros<unsigned>(context.space(), label, count);
  }
  return counters.data();
}

template <std::size_t Bytes>
struct alignas(Bytes) AlignedLine {};

/// The workspace as several arrays, with a count for each type. Each starts on a GPU's cache line.
template <class... T, class Space, class... Count>
std::tuple<T*...> workspace_arrays(Context<Space>& context, Count... counts) {
  constexpr std::size_t alignment = std::max({std::size_t{128}, alignof(T)...});
  using Line = AlignedLine<alignment>;
  std::array<Index, sizeof...(T)> const sizes{ceil_div(counts * stored_bytes<T>, alignment)...};
  auto* next = workspace<Line>(context, std::reduce(sizes.begin(), sizes.end()));
  auto size = sizes.begin();
  auto const take = [&] { return std::exchange(next, next + *size++); };
  return {reinterpret_cast<T*>(take())...};
}

/// Enqueues a copy between any two memory spaces.
template <class ToMemory, class FromMemory, class Space, class T>
void enqueue_copy(Space const& space, T* to, T const* from, Index count) {
  auto const bytes = static_cast<std::size_t>(count) * sizeof(T);
  typename Space::execution_space const& instance = space;
  Kokkos::deep_copy(
      instance,
      Kokkos::View<char*, ToMemory, Kokkos::MemoryUnmanaged>(reinterpret_cast<char*>(to), bytes),
      Kokkos::View<char const*, FromMemory, Kokkos::MemoryUnmanaged>(
          reinterpret_cast<char const*>(from), bytes));
}

/// A copy of host data in the memory of `space`, as `T`s. Waits, so that the source may end.
template <class T, class Space, class Source>
Kokkos::View<T*, typename Space::memory_space> upload(Space const& space, char const* label,
                                                      std::vector<Source> const& source) {
  static_assert(sizeof(T) == sizeof(Source));
  using Memory = typename Space::memory_space;
  auto const count = static_cast<Index>(source.size());
  auto copy = allocate<T, Memory>(space, label, count);
  enqueue_copy<Memory, Kokkos::HostSpace>(space, reinterpret_cast<Source*>(copy.data()),
                                          source.data(), count);
  space.fence(label);
  return copy;
}

/// One element from the memory of `Memory`. Waits.
template <class Memory, class Space, class T>
T download(Space const& space, char const* label, T const* element) {
  T copy{};
  enqueue_copy<Kokkos::HostSpace, Memory>(space, &copy, element, 1);
  space.fence(label);
  return copy;
}

}  // namespace emmer::detail
