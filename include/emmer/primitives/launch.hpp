#pragma once

// The ways in which the families launch their kernels.

#include <Kokkos_Core.hpp>
#include <atomic>

#include "emmer/backend/announced_kernel.hpp"
#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/backend/team_launcher.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// Runs kernel(team) on `teams` teams. The kernel's type gives `threads`, the team's size, and
/// `resident_teams`, how many of them a multiprocessor should have registers for.
template <class Space, class Kernel>
void launch_teams(Space const& space, char const* label, Index teams, int scratch_bytes,
                  Kernel const& kernel) {
  backend::TeamLauncher<Space>::launch(space, label, teams, scratch_bytes, kernel);
}

template <class Space>
auto range_policy(Space const& space, Index count) {
  return Kokkos::RangePolicy<typename Space::execution_space, Kokkos::IndexType<Index>>(space, 0,
                                                                                        count);
}

/// Runs task(i) for each i below `count`.
template <class Space, class Task>
void launch_range(Space const& space, char const* label, Index count, Task const& task) {
  if constexpr (backend::wakes_a_pool<Space>) {
    // The pool takes microseconds, which may be a hundred times a lone task's own time.
    if (count == 1) {
      backend::AnnouncedKernel const announced(space, label);
      task(0);
      return;
    }
  }
  backend::make_room_for(space, task);
  Kokkos::parallel_for(label, range_policy(space, count).set_chunk_size(1), task);
  backend::finish_host_work(space);
}

/// The same for tasks of one element each, which a CPU's threads take in long runs.
template <class Space, class Task>
void launch_elements(Space const& space, char const* label, Index count, Task const& task) {
  backend::make_room_for(space, task);
  Kokkos::parallel_for(label, range_policy(space, count), task);
  backend::finish_host_work(space);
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
  Index const threads = backend::threads_of(space);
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
  launch_shares(space, label, backend::threads_of(space), count, task);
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

}  // namespace emmer::detail::inline EMMER_ISA
