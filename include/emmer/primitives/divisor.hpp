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

/// The same for any dividend and divisor below 2^31, in two more instructions.
struct WideDivisor {
  std::uint32_t value = 1;
  std::uint32_t multiplier = 1;
  int shift = 0;

  static WideDivisor of(Index value) {
    int const shift = ceil_log2(value);
    Index const multiplier = (((Index{1} << shift) - value) << 32) / value + 1;
    return {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(multiplier), shift};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t quotient(std::uint32_t dividend) const {
    return (backend::multiply_high(dividend, multiplier) + dividend) >> shift;
  }

  /// Removes the lowest digit from `number`, in this base.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t take_digit(std::uint32_t& number) const {
    std::uint32_t const whole = number;
    number = quotient(whole);
    return whole - number * value;
  }
};

/// Removes the lowest digit from `number`. A GPU divides 64-bit numbers slowly.
KOKKOS_FORCEINLINE_FUNCTION Index take_digit(Index& number, Index base) {
  if (base == 1) return 0;
  Index const whole = number;
  number = (number | base) >> 32 == 0
               ? static_cast<std::uint32_t>(number) / static_cast<std::uint32_t>(base)
               : number / base;
  return whole - number * base;
}

}  // namespace emmer::detail::inline EMMER_ISA
