#pragma once

// What the kernels of one radix sort on a GPU tell each other.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// A thread keeps the books of one value of a digit, or of two if the digit is *wide*.
inline constexpr int radix_threads = 256;
inline constexpr int narrow_digit_bits = 8;
inline constexpr int wide_digit_bits = 9;
inline constexpr int wide_radix = 1 << wide_digit_bits;

/// A tile's tallies of a wide digit take 33 KiB.
inline constexpr int most_digit_bits =
    backend::has_small_scratch ? narrow_digit_bits : wide_digit_bits;

struct Digit {
  int shift;
  unsigned mask;

  template <class Code>
  KOKKOS_FORCEINLINE_FUNCTION unsigned of(Code code) const {
    return static_cast<unsigned>(code >> shift) & mask;
  }
};

/// Digit d begins at bit `first` + d `bits`, or at bit 0 if that is negative.
struct DigitLayout {
  int bits = narrow_digit_bits;
  int first = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool is_wide() const { return bits > narrow_digit_bits; }

  KOKKOS_FORCEINLINE_FUNCTION Digit digit(int pass) const {
    int const end = first + (pass + 1) * bits;
    int const shift = greater(end - bits, 0);
    return {shift, (1U << (end - shift)) - 1};
  }
};

/// Each team of a pass waits for this, so it is one load. The masks have a bit for each pass.
struct alignas(16) PassChoice {
  DigitLayout layout;
  std::uint8_t varying_passes;  ///< Those on whose digit the keys differ.
  std::uint8_t sorting_passes;  ///< Those of them that run.
  std::uint8_t moving_passes;   ///< Those, and perhaps one that only copies.
  bool starts_in_spare;
  int first_pass;  ///< If it is not 0, the digits below it are left to ties.hpp.
};

/// Lies in device memory.
template <int Passes>
struct RadixPlan {
  PassChoice choice;
  /// Each digit's count, and then where its keys go. Portions use the two halves in turn.
  Index starts[2][Passes][wide_radix];
  Index tickets[Passes];
  Index counted_teams;
  Index long_runs;  ///< Of ties.
};

KOKKOS_FORCEINLINE_FUNCTION unsigned passes_below(int pass) {
  return (1U << pass) - 1;
}

KOKKOS_FORCEINLINE_FUNCTION bool is_odd_count(unsigned passes) {
  return Kokkos::popcount(passes) % 2 == 1;
}

/// Ordering the ties is one more.
KOKKOS_FORCEINLINE_FUNCTION bool has_odd_moves(unsigned sorting_passes, int first_pass) {
  return is_odd_count(sorting_passes) == (first_pass == 0);
}

/// A sort has a launch for each, which ends at once where there is nothing to do.
template <class Key>
inline constexpr int radix_passes = greater<int>(sizeof(Key), 2);

template <class Key>
inline constexpr bool may_have_wide_digits = sizeof(Key) >= 4 && most_digit_bits == wide_digit_bits;

/// With shorter keys, too few passes would be saved.
template <class Key>
inline constexpr bool may_leave_ties = sizeof(Key) == 8;

}  // namespace emmer::detail::inline EMMER_ISA::sorting
