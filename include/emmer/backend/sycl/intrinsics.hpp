#pragma once

// For SYCL's device pass alone. portable/intrinsics.hpp says what each means.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/portable/intrinsics.hpp"

namespace emmer::detail::inline EMMER_ISA::backend::intel {

using namespace portable;

template <class Word>
using GlobalAtomic = sycl::atomic_ref<Word, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                      sycl::access::address_space::global_space>;

/// With NDEBUG, Kokkos's prints its message and lets the kernel go on.
KOKKOS_FORCEINLINE_FUNCTION void stop_kernel(char const* message) {
  __assert_fail(message, "emmer", 0, "a kernel");
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t multiply_high(std::uint32_t a, std::uint32_t b) {
  return sycl::mul_hi(a, b);
}

/// A volatile load may be served by a cache that other teams' stores do not reach.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word poll(Word const* address) {
  return GlobalAtomic<Word>(*const_cast<Word*>(address)).load();
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word* address, Word word) {
  GlobalAtomic<Word>(*address).store(word);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t add_in_scratch(std::uint32_t* word, std::uint32_t term) {
  return sycl::atomic_ref<std::uint32_t, sycl::memory_order::relaxed,
                          sycl::memory_scope::work_group, sycl::access::address_space::local_space>(
             *word)
      .fetch_add(term);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t aggregated_increment(std::uint32_t* counters, int which) {
  return add_in_scratch(counters + which, 1);
}

}  // namespace emmer::detail::inline EMMER_ISA::backend::intel
