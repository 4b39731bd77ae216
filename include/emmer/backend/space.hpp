#pragma once

// What kind of machine an execution space is, and the limits that kernels keep to.

#include <Kokkos_Core.hpp>
#include <bit>
#include <type_traits>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// Whether `Space` gets the GPU forms of the algorithms. Tests specialize it, and TeamLauncher, to
/// run those forms on the host.
template <class Space>
inline constexpr bool is_gpu = !std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
inline constexpr bool has_native_teams = true;
#else
inline constexpr bool has_native_teams = false;
#endif

/// SYCL promises a team 32 KiB, of which its collectives take a little.
#ifdef KOKKOS_ENABLE_SYCL
inline constexpr bool has_small_scratch = true;
#else
inline constexpr bool has_small_scratch = false;
#endif

/// The scratch that a team of any size can have on every GPU of this build.
inline constexpr int max_scratch_bytes = has_small_scratch ? 32 * 1024 - 256 : 39 * 1024;

/// The same for a tile whose size is a power of two.
inline constexpr int max_tile_bytes = static_cast<int>(std::bit_floor(unsigned{max_scratch_bytes}));

/// For one size of team: CUDA's 48 KiB, less what Kokkos keeps.
constexpr int max_scratch_bytes_for(int threads) {
  return has_small_scratch ? max_scratch_bytes : 48 * 1024 - 8 * threads - 128;
}

/// The most threads of a team whose kernel is short of registers. On AMD and Intel, twice as many
/// would have half the registers each, and spill.
#if defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
inline constexpr int max_heavy_threads = 512;
#else
inline constexpr int max_heavy_threads = 1024;
#endif

/// The most data that a thread can work on in its registers without spilling.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr int max_held_bytes = 400;
#else
inline constexpr int max_held_bytes = 512;
#endif

/// The most threads that a multiprocessor of the card that is built for can hold. Older NVIDIA
/// cards get no bound on registers, nor does HIP, which would read one as waves a SIMD.
#if defined(KOKKOS_ARCH_AMPERE80) || defined(KOKKOS_ARCH_HOPPER) || \
    defined(KOKKOS_ARCH_BLACKWELL100) || defined(KOKKOS_ARCH_BLACKWELL103)
inline constexpr int max_bounded_threads = 2048;
#elif defined(KOKKOS_ARCH_AMPERE) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL)
inline constexpr int max_bounded_threads = 1536;
#else
inline constexpr int max_bounded_threads = 0;
#endif

template <class Space>
Index resident_threads(Space const& space) {
  return threads_of(space);
}

/// Whether a launch wakes a whole pool of threads, and returns only once they are done.
template <class Space>
inline constexpr bool wakes_a_pool = false;
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool wakes_a_pool<Kokkos::OpenMP> = true;
#endif

/// Whether a CPU's launches return before they are done.
template <class Space>
inline constexpr bool launches_ahead = false;
#ifdef KOKKOS_ENABLE_HPX
template <>
inline constexpr bool launches_ahead<Kokkos::Experimental::HPX> = true;
#endif

/// A CPU's tasks point into their caller's stack, and it reads their data.
template <class Space>
void finish_host_work([[maybe_unused]] Space const& space) {
  if constexpr (launches_ahead<Space>) space.fence("emmer::launch::finish");
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
