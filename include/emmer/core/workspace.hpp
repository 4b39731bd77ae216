#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "emmer/core/buffer.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail {

/// Room for `count` objects, good until the next call for workspace. All families share it.
template <class T, class Space>
T* workspace(Context<Space>& context, Index count) {
  return aligned_for<T>(
      ContextAccess::state(context).arena.take_shared(context.space(), bytes_for<T>(count)));
}

/// Arrays in the workspace that later calls for it leave alone, while this lives.
template <class Space>
class HeldArrays {
  using Memory = typename Space::memory_space;

 public:
  explicit HeldArrays(Context<Space>& context)
      : state_(ContextAccess::state(context)), start_(state_.arena.mark()) {}
  HeldArrays(HeldArrays const&) = delete;
  HeldArrays& operator=(HeldArrays const&) = delete;
  ~HeldArrays() { state_.arena.release_to(start_); }

  /// This counts as a call for workspace.
  template <class T>
  T* take(Index count) {
    return aligned_for<T>(state_.arena.hold(state_.space, bytes_for<T>(count)));
  }

 private:
  ContextState<Space>& state_;
  typename Arena<Memory>::Mark start_;
};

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
    counters = zeros<unsigned>(context.space(), label, Index{1} << ceil_log2(count));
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

/// Some elements from the memory of `Memory`. Waits.
template <class Memory, class Space, class T>
std::vector<T> download_all(Space const& space, char const* label, T const* elements, Index count) {
  std::vector<T> copy(count);
  enqueue_copy<Kokkos::HostSpace, Memory>(space, copy.data(), elements, count);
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
