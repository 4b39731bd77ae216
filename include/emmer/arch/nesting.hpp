#pragma once

// Finds a host call that is made inside a Kokkos kernel. A CPU's instance is locked while it runs
// one, so the call would wait for ever: to launch there, or for the fence with which Kokkos frees
// memory. The lock is all that tells such a kernel from the user's own OpenMP region.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <mutex>
#include <thread>
#include <type_traits>

#include "emmer/arch/instruction_set.hpp"

#if defined(__GLIBC__) && defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace emmer::detail::inline EMMER_ISA::arch {

template <class Space>
concept LocksWhileRunning = requires(Space const& space) {
  { space.impl_internal_space_instance()->m_instance_mutex } -> std::same_as<std::mutex&>;
};

template <class Space>
bool is_locked_by_this_thread([[maybe_unused]] Space const& space) {
#if defined(__GLIBC__) && defined(__linux__)
  if constexpr (LocksWhileRunning<Space>) {
    auto* const lock = space.impl_internal_space_instance()->m_instance_mutex.native_handle();
    int const owner = __atomic_load_n(&lock->__data.__owner, __ATOMIC_RELAXED);
    return owner != 0 && owner == syscall(SYS_gettid);
  }
#endif
  return false;
}

/// For the host backends that have no such lock. HPX tells only in Kokkos 4 with deprecated code.
inline bool is_inside_pool_kernel() {
#if defined(KOKKOS_ENABLE_THREADS)
  int const rank = Kokkos::Threads::impl_thread_pool_rank();
  return rank < Kokkos::Threads::impl_thread_pool_size() &&
         Kokkos::Impl::ThreadsInternal::get_thread(rank)->state() ==
             Kokkos::Impl::ThreadState::Active;
#elif defined(KOKKOS_ENABLE_HPX) && defined(KOKKOS_ENABLE_DEPRECATED_CODE_4) && \
    KOKKOS_VERSION < 50000
  return Kokkos::Experimental::HPX::impl_get_in_parallel();
#else
  return false;
#endif
}

/// Whether the calling thread has launched a kernel on `space`, or on the host's default instance,
/// and is still inside it.
template <class Space>
bool is_inside_own_launch(Space const& space) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  if (is_inside_pool_kernel()) return true;
#ifdef KOKKOS_ENABLE_OPENMP
  bool const may_be_in_hosts = omp_get_level() > 0;
#else
  bool const may_be_in_hosts = !std::is_same_v<Space, Host>;
#endif
  return is_locked_by_this_thread(space) || (may_be_in_hosts && is_locked_by_this_thread(Host{}));
}

/// The same for a kernel's other threads, which can only see that the lock is never given up.
template <class Space>
bool stays_locked([[maybe_unused]] Space const& space) {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) {
    if (omp_get_level() == 0) return false;
    using namespace std::chrono_literals;
    auto& lock = space.impl_internal_space_instance()->m_instance_mutex;
    auto const deadline = std::chrono::steady_clock::now() + 5s;
    while (!std::unique_lock(lock, std::try_to_lock)) {
      if (std::chrono::steady_clock::now() > deadline) return true;
      std::this_thread::sleep_for(20us);
    }
  }
#endif
  return false;
}

}  // namespace emmer::detail::inline EMMER_ISA::arch
