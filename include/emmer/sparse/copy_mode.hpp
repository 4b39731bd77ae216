#pragma once

// What the kernels that take a CSR matrix's values to a snapshot have in common.

#include <Kokkos_Core.hpp>

#include "emmer/backend/instruction_set.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// What is done with a matrix: a conversion copies its values, a refresh also compares its pattern
/// with the snapshot's, and a validation only compares.
enum class CopyMode { copy, copy_and_compare, compare };

KOKKOS_FORCEINLINE_FUNCTION int count_bits(unsigned mask) {
  return Kokkos::Experimental::popcount_builtin(mask);
}

/// The place of the set bit that has n such below it.
KOKKOS_FORCEINLINE_FUNCTION int nth_set_bit(unsigned mask, int n) {
  for (; n > 0; --n) mask &= mask - 1;
  return Kokkos::Experimental::countr_zero_builtin(mask);
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
