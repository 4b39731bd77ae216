#pragma once

// Samples of an array. Evenly spaced ones would miss what repeats, and what lies together.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/random_bits.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// Where the sample of this number lies, below `length`.
KOKKOS_FORCEINLINE_FUNCTION Index sample_place(Index number, Index length) {
  double const share = static_cast<double>(random_bits(~number) >> 11U) * 0x1p-53;
  return lesser(static_cast<Index>(share * static_cast<double>(length)), length - 1);
}

}  // namespace emmer::detail::inline EMMER_ISA
