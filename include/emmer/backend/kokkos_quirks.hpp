#pragma once

// All that relies on Kokkos's insides, or works around them. Each names the versions that need it,
// of those from 4.5 to 5.2.

#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <thread>
#include <type_traits>

#include "emmer/backend/instruction_set.hpp"

#if defined(__GLIBC__) && defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

/// The threads of a CPU's instance, or those that a GPU can hold at once.
template <class Space>
int threads_of(Space const& space) {
  // Up to 4.7, OpenMP's is static, and without an argument asks a new default instance.
  if constexpr (requires { Space::concurrency(space); }) {
    return Space::concurrency(space);
  } else {
    return space.concurrency();
  }
}

/// After a launch has thrown. No other thread may be launching on the instance.
template <class Space>
void recover_from_refusal([[maybe_unused]] Space const& space) {
  // On a GPU, all versions keep the slot of a pool that a refused team launch has taken. Once
  // five are lost, every team launch waits for ever.
  if constexpr (requires { space.impl_internal_space_instance()->release_team_scratch_space(0); }) {
    auto* const instance = space.impl_internal_space_instance();
    for (int slot = 0; slot < instance->m_n_team_scratch; ++slot)
      instance->release_team_scratch_space(slot);
  }
}

/// Takes `bytes` from a copy of a team's scratch space, or gives null if that level has too few.
template <class Scratch>
KOKKOS_FORCEINLINE_FUNCTION void* try_scratch(Scratch& space, std::size_t bytes, int level) {
#ifdef KOKKOS_ENABLE_DEBUG
  // Here all versions print a message when they refuse, and have no way to ask what is left.
  struct Members {
    char const* next[2];
    char const* end[2];
    int others[3];
  };
  static_assert(sizeof(Members) == sizeof(Scratch));
  Members members{};
  memcpy(&members, &space, sizeof(members));
  if (bytes > static_cast<std::size_t>(members.end[level] - members.next[level])) return nullptr;
#endif
  // get_shmem_aligned does not notice when aligning alone passes the end.
  return space.get_shmem(bytes, level);
}

/// On CUDA, all versions wrap a team's functor in a loop over the league, which runs once. Leaving
/// the kernel here frees the registers that they keep for that loop, and for level-1 scratch.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION void leave_league_loop([[maybe_unused]] Member const& member) {
#ifdef __CUDA_ARCH__
  if (static_cast<int>(gridDim.x) < member.league_size()) __trap();
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

/// SYCL takes only small arguments that are trivially copyable. All versions put other functors in
/// four places by turns, and enlarge one at a time, so a repeated call could still allocate.
template <class Space, class Functor>
void make_room_for([[maybe_unused]] Space const& space, [[maybe_unused]] Functor const& functor) {
#ifdef KOKKOS_ENABLE_SYCL
  using Place = Kokkos::Impl::SYCLInternal::IndirectKernelMem;
  using Kokkos::Impl::SYCLFunctionWrapper;
  if constexpr (std::is_same_v<Space, Kokkos::SYCL> &&
                std::is_same_v<SYCLFunctionWrapper<Functor, Place>,
                               SYCLFunctionWrapper<Functor, Place, true>>) {
    for (int turn = 0; turn < 4; ++turn) {
      Place& place = space.impl_internal_space_instance()->get_indirect_kernel_mem();
      if (place.capacity() >= sizeof(Functor)) continue;
      place.copy_from(functor);
      place.register_event({});
    }
  }
#endif
}

#ifdef KOKKOS_ENABLE_SYCL
/// Calls submit(argument), which returns its kernel's event.
template <class Functor, class Submit>
void with_kernel_argument(Kokkos::SYCL const& space, Functor const& functor, Submit const& submit) {
  make_room_for(space, functor);
  auto argument = Kokkos::Impl::make_sycl_function_wrapper(
      functor, space.impl_internal_space_instance()->get_indirect_kernel_mem());
  argument.register_event(submit(argument));
}

template <class Argument>
sycl::event readiness_of(Argument const& argument) {
  return argument.get_copy_event();
}

template <class Functor, class Pool, bool IsInPool>
Functor const& functor_in(
    Kokkos::Impl::SYCLFunctionWrapper<Functor, Pool, IsInPool> const& argument) {
  return argument.get_functor();
}
#endif

// The rest finds a host call that is made inside a Kokkos kernel, which no version has a public way
// to tell. An instance of OpenMP or Serial is locked while it runs one, so the call would wait for
// ever: to launch there, or for the fence with which Kokkos frees memory. The lock is all that
// tells such a kernel from the user's own OpenMP region.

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

/// For the host backends that have no such lock. HPX tells only up to 4.7, with deprecated code.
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

}  // namespace emmer::detail::inline EMMER_ISA::backend
