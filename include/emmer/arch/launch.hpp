#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <cstdint>
#include <type_traits>

#include "emmer/arch/team.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::arch {

/// Whether `Space` gets the GPU forms of the algorithms. Tests specialize it, and TeamLauncher, to
/// run those forms on the host.
template <class Space>
inline constexpr bool is_gpu = !std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
inline constexpr bool has_native_teams = true;
#else
inline constexpr bool has_native_teams = false;
#endif

/// The scratch that a team can have on every GPU: CUDA's 48 KiB, less what Kokkos keeps.
constexpr int max_scratch_bytes_for(int threads) {
  return 48 * 1024 - 8 * threads - 128;
}

/// The same for a team of any size.
inline constexpr int max_scratch_bytes = 39 * 1024;

/// The most threads of a team whose kernel is short of registers. On AMD, twice as many would have
/// half the registers each, and spill.
#ifdef KOKKOS_ENABLE_HIP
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

/// The launch bounds that leave registers for a kernel's resident teams. Kokkos refuses a launch
/// unless the teams of its bounds fit on the card with their scratch, and a program may run on a
/// smaller card than it was built for. So the same threads are stated as one large team, or two.
template <class Kernel>
struct Bounds {
  static constexpr int resident_teams =
      clamped(max_bounded_threads / Kernel::threads, 1, Kernel::resident_teams);
  static constexpr int resident_threads = resident_teams * Kernel::threads;
  static constexpr int teams = resident_threads > 1024 ? 2 : 1;
  static constexpr int threads = resident_threads / teams;
};

/// Whether the device that `space` runs on can hold a kernel's bounds. Every one can where the
/// teams have up to 768 threads.
template <class Kernel, class Space>
bool can_launch([[maybe_unused]] Space const& space) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>) {
    return Bounds<Kernel>::teams * Kernel::threads <=
           space.cuda_device_prop().maxThreadsPerMultiProcessor;
  }
#endif
  return true;
}

/// The threads of a CPU's instance, or those that a GPU can hold at once.
template <class Space>
int threads_of(Space const& space) {
  // In Kokkos 4, OpenMP's is static, and without an argument asks a new default instance.
  if constexpr (requires { Space::concurrency(space); }) {
    return Space::concurrency(space);
  } else {
    return space.concurrency();
  }
}

template <class Space>
Index resident_threads(Space const& space) {
  return threads_of(space);
}

/// `Kernel::threads`, unless the kernel asks for fewer with a member `team_size`.
template <class Kernel>
int team_size_of(Kernel const& kernel) {
  if constexpr (requires { kernel.team_size; }) {
    return kernel.team_size;
  } else {
    return Kernel::threads;
  }
}

template <class Kernel>
struct TeamFunctor {
  Kernel kernel;
  Index first_team;
  int scratch_bytes;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Member const& member) const {
#ifdef EMMER_NATIVE_TEAM
    // Kokkos wraps this in a loop over the league that runs once. Hiding the rank's origin keeps
    // the compiler from hoisting all that depends on it out of that loop, into registers.
    int const rank = opaque(member.team_rank());
    __builtin_assume(rank >= 0 && rank < Kernel::threads);
    kernel(NativeTeam(first_team + member.league_rank(), rank));
#ifdef KOKKOS_ENABLE_CUDA
    // Leaving here frees the registers that Kokkos keeps for that loop, and for level-1 scratch.
    if constexpr (requires { requires Kernel::short_of_registers; }) {
      if (static_cast<int>(gridDim.x) < member.league_size()) __trap();
      asm volatile("exit;");
      __builtin_unreachable();
    }
#endif
#else
    if constexpr (!has_native_teams) {
      kernel(PortableTeam<Member>(member, first_team + member.league_rank(),
                                  member.team_shmem().get_shmem_aligned(scratch_bytes, 16)));
    }
#endif
  }
};

template <class Space>
struct TeamLauncher {
  static int offered_scratch_bytes() {
    return has_native_teams ? Kokkos::TeamPolicy<Space>::scratch_size_max(0) : 0;
  }

  template <class Kernel>
  static void launch(Space const& space, char const* label, Index teams, int scratch_bytes,
                     Kernel const& kernel) {
    using Policy =
        Kokkos::TeamPolicy<Space,
                           Kokkos::LaunchBounds<Bounds<Kernel>::threads, Bounds<Kernel>::teams>,
                           Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    int const threads = team_size_of(kernel);
    int padding = 0;
    if constexpr (!has_native_teams) {
      scratch_bytes += PortableTeam<typename Policy::member_type>::extra_scratch_bytes(threads);
      padding = 16;
    }
    // HIP counts the threads of a launch in 32 bits.
    constexpr Index max_teams = (Index{1} << 31) / Kernel::threads;
    for (Index first = 0; first < teams; first += max_teams) {
      Policy policy(space, static_cast<int>(lesser(teams - first, max_teams)), threads);
      policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + padding));
      Kokkos::parallel_for(label, policy, TeamFunctor<Kernel>{kernel, first, scratch_bytes});
    }
  }
};

/// A kernel that may be launched with more scratch than every GPU has.
template <class Kernel>
concept TakesOfferedScratch = Kernel::takes_offered_scratch;

/// The scratch that this device and this Kokkos offer each of a kernel's resident teams. On AMD,
/// and on CUDA from Kokkos 5.2, it is more than every GPU has.
template <class Space, TakesOfferedScratch Kernel>
int offered_scratch_bytes() {
  return TeamLauncher<Space>::offered_scratch_bytes() / Bounds<Kernel>::resident_teams;
}

/// Runs kernel(team) on `teams` teams. The kernel's type gives `threads`, the team's size, and
/// `resident_teams`, how many of them a multiprocessor should have registers for.
template <class Space, class Kernel>
void launch_teams(Space const& space, char const* label, Index teams, int scratch_bytes,
                  Kernel const& kernel) {
  TeamLauncher<Space>::launch(space, label, teams, scratch_bytes, kernel);
}

template <class Space>
auto range_policy(Space const& space, Index count) {
  return Kokkos::RangePolicy<typename Space::execution_space, Kokkos::IndexType<Index>>(space, 0,
                                                                                        count);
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

/// Runs task(i) for each i below `count`.
template <class Space, class Task>
void launch_range(Space const& space, char const* label, Index count, Task const& task) {
  if constexpr (wakes_a_pool<Space>) {
    // The pool takes microseconds, which may be a hundred times a lone task's own time.
    if (count == 1) {
      std::uint64_t kernel = 0;
      bool const is_watched = Kokkos::Tools::profileLibraryLoaded();
      if (is_watched)
        Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space),
                                        &kernel);
      task(0);
      if (is_watched) Kokkos::Tools::endParallelFor(kernel);
      return;
    }
  }
  Kokkos::parallel_for(label, range_policy(space, count).set_chunk_size(1), task);
  finish_host_work(space);
}

/// The same for tasks of one element each, which a CPU's threads take in long runs.
template <class Space, class Task>
void launch_elements(Space const& space, char const* label, Index count, Task const& task) {
  Kokkos::parallel_for(label, range_policy(space, count), task);
  finish_host_work(space);
}

/// Stands for an execution space in code that is already inside a CPU kernel.
struct CallingThread {
  static int concurrency() { return 1; }
};

template <class Task>
void launch_range(CallingThread /*space*/, char const* /*label*/, Index count, Task const& task) {
  for (Index i = 0; i < count; ++i) task(i);
}

/// All of a CPU's threads, or one where that streams `bytes` from its cache before they could wake.
template <class Space>
Index threads_for(Space const& space, Index bytes) {
  Index const threads = threads_of(space);
  return bytes < (128 + 8 * lesser(threads, 16)) << 10 ? 1 : threads;
}

/// Cuts [0, count) into an even share for each of `threads`, and runs task(share, thread).
template <class Space, class Task>
void launch_shares(Space const& space, char const* label, Index threads, Index count,
                   Task const& task) {
  Index const shares = lesser(threads, count);
  launch_range(space, label, shares,
               [=](Index thread) { task(even_share(count, shares, thread), thread); });
}

/// The same on all of a CPU's threads.
template <class Space, class Task>
void launch_shares(Space const& space, char const* label, Index count, Task const& task) {
  launch_shares(space, label, threads_of(space), count, task);
}

/// Runs task(i, worker) for each i below `count`, in rising order, on the first of a CPU's
/// `workers` that is free.
template <class Space, class Task>
void launch_tasks(Space const& space, char const* label, Index workers, Index count,
                  Task const& task) {
  std::atomic<Index> next = 0;
  launch_range(space, label, lesser(workers, count), [&](Index worker) {
    for (Index i = next++; i < count; i = next++) task(i, worker);
  });
}

template <class T>
struct SetToZero {
  T* data;
  KOKKOS_FUNCTION void operator()(Index i) const { data[i] = 0; }
};

/// Zeroes a struct of Index counters in the memory of `space`.
template <class Space, class Counters>
void launch_zeroing(Space const& space, char const* label, Counters* counters) {
  launch_range(space, label, sizeof(Counters) / sizeof(Index),
               SetToZero<Index>{reinterpret_cast<Index*>(counters)});
}

template <class Test>
struct FirstMatch {
  Test test;
  KOKKOS_FUNCTION void operator()(Index i, Index& first) const {
    if (i < first && test(i)) first = i;
  }
};

/// The least i below `count` for which test(i) holds, or `count`. Waits.
template <class Space, class Test>
Index find_first(Space const& space, char const* label, Index count, Test const& test) {
  Index first = count;
  Kokkos::parallel_reduce(label, range_policy(space, count), FirstMatch<Test>{test},
                          Kokkos::Min<Index>(first));
  return lesser(first, count);
}

}  // namespace emmer::detail::inline EMMER_ISA::arch
