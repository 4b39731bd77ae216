#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// Divides by a multiplication, where the dividend times the divisor is below 2^31. The default one
/// stands for infinity.
struct Divisor {
  int value = 0;
  std::uint32_t reciprocal = 0;

  static Divisor of(Index value) {
    return {static_cast<int>(value), static_cast<std::uint32_t>(ceil_div(Index{1} << 31, value))};
  }

  KOKKOS_FORCEINLINE_FUNCTION int quotient(int dividend) const {
    return static_cast<int>(backend::multiply_high(2 * dividend, reciprocal));
  }
};

}  // namespace emmer::detail::inline EMMER_ISA
