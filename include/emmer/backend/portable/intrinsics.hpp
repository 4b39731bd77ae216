#pragma once

// What a kernel's thread asks of the hardware, in forms that serve any backend and the host. The
// other backends' files replace those that they do better, and only this one says what each means.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "emmer/backend/compiler.hpp"

namespace emmer::detail::inline EMMER_ISA::backend::portable {

/// `word`, with its origin hidden from a GPU compiler. That would otherwise spend registers on the
/// parts that it was made from, or on what it has derived from it before, or put off
/// making it until inside a branch.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word opaque(Word word) {
  return word;
}

/// The same for an address in global memory, but not on AMD, whose loads are slower from an address
/// that might lie anywhere.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque_address(T* address) {
  return address;
}

/// The same for an address in a team's scratch, which nvcc would work out again for each access.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* opaque_scratch(T* address) {
  return address;
}

KOKKOS_FORCEINLINE_FUNCTION void assume_global(void const* /*address*/) {}

/// Tells a GPU compiler that the register of `real` is free: nothing depends on its value until it
/// is next set, though that may be under a condition.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void mark_dead(Real& /*real*/) {}

/// `value`, which is the same in all of a wave's lanes. Told so, AMD's compiler branches on it for
/// the whole wave. A loop that holds a barrier must end on such a value, or it masks lanes out.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T uniform(T value) {
  return value;
}

/// The condition on which a team's thread stops the kernel, which is a way out of the loops around
/// it. On AMD, the wave's other lanes go with it.
KOKKOS_FORCEINLINE_FUNCTION bool must_stop(bool has_fault) {
  return has_fault;
}

/// Kokkos::abort, whose forms for GPUs give each thread of the kernel a stack. `message` has no %.
KOKKOS_FORCEINLINE_FUNCTION void stop_kernel(char const* message) {
  Kokkos::abort(message);
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To bit_cast(From const& from) {
  return Kokkos::bit_cast<To>(from);
}

/// The upper half of a product.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32U);
}

/// `address` plus `count` steps of so many bytes. nvcc would multiply in 64 bits.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* advanced(T* address, int count, int step_bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(address) + std::int64_t{count} * step_bytes);
}

/// The word of the lane whose rank differs by `mask`, within a group of `width` lanes. Without
/// shuffles, a group is one lane.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t shuffle_word(std::uint32_t word, int /*mask*/,
                                                       int /*width*/) {
  return word;
}

/// Loads global memory that the kernel does not write.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_read_only(T const* address) {
  return *address;
}

/// Loads global memory that is read only once, and so should not push other data out of the cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(T const* address) {
  return *address;
}

/// Stores to global memory that the kernel will not use again.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_once(T* address, T const& value) {
  *address = value;
}

/// Loads what another team of this launch wrote before a memory fence.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_coherent(T const* address) {
  return *address;
}

/// The same for a real number, or a complex one that is aligned to its size, where other teams are
/// about to load its neighbours. The L2 cache may fetch those with it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_coherent_number(T const* address) {
#ifdef EMMER_DEVICE_PASS
  return *static_cast<T const*>(__builtin_assume_aligned(address, sizeof(T)));
#else
  return *address;
#endif
}

/// Loads a word that another team may be storing. Kokkos::atomic_load is a loop of exchanges.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word poll(Word const* address) {
  return *static_cast<Word const volatile*>(address);
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word* address, Word word) {
  *static_cast<Word volatile*>(address) = word;
}

/// Adds 1 to a counter and returns what it held. The last of `count` such calls leaves it at 0.
KOKKOS_FORCEINLINE_FUNCTION unsigned increment_modulo(unsigned* counter, unsigned count) {
  unsigned const held = Kokkos::atomic_fetch_add(counter, 1U);
  if (held == count - 1) Kokkos::atomic_sub(counter, count);
  return held;
}

/// Adds 1 to a counter, once all that this thread has seen written is there for other teams.
KOKKOS_FORCEINLINE_FUNCTION void release_increment(unsigned* counter) {
  Kokkos::memory_fence();
  Kokkos::atomic_inc(counter);
}

/// The same, as increment_modulo.
KOKKOS_FORCEINLINE_FUNCTION unsigned release_increment_modulo(unsigned* counter, unsigned count) {
  Kokkos::memory_fence();
  return increment_modulo(counter, count);
}

/// After polling such a counter. It lets load_coherent_number see what was released.
KOKKOS_FORCEINLINE_FUNCTION void acquire_for_coherent_loads() {
  Kokkos::memory_fence();
}

/// Adds atomically to a word of a team's scratch, and returns what it held. On a GPU, Kokkos's
/// atomics would take it for global memory.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t add_in_scratch(std::uint32_t* word, std::uint32_t term) {
  return Kokkos::atomic_fetch_add(word, term);
}

/// Adds 1 to counters[which], in scratch, and returns what it held. It is for few counters, where
/// a wave's threads would otherwise take turns at one.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t aggregated_increment(std::uint32_t* counters, int which) {
  return add_in_scratch(counters + which, 1);
}

/// Copies from global memory into a team's scratch. `T` is aligned to 4, 8 or 16 bytes. Where the
/// GPU makes such copies in the background, any number can be in flight, and they take no
/// registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy_to_scratch(T* to, T const* from) {
#ifdef EMMER_DEVICE_PASS
  *to = *from;
#else
  EMMER_MEMCPY(to, from, sizeof(T));
#endif
}

/// A barrier, after which the team sees all that its threads have copied.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void finish_copies_to_scratch(Team const& team) {
  team.barrier();
}

/// Evenly spaced addresses in a team's scratch.
template <class T>
class ScratchPointer {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ScratchPointer(T* first, int step) : first_(first), step_(step) {}
  KOKKOS_FORCEINLINE_FUNCTION T* next() { return first_ + step_ * taken_++; }

 private:
  T* first_;
  int step_;
  int taken_ = 0;
};

}  // namespace emmer::detail::inline EMMER_ISA::backend::portable
