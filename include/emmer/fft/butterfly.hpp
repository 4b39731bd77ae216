#pragma once

// Small forward DFTs in registers. `T` is a real number in a GPU thread, or a vector on a CPU.

#include <Kokkos_Core.hpp>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/core/complex.hpp"

namespace emmer::detail::fourier {

/// z times exp(-2 pi i k / 16), for a k below 8 that is known once loops are unrolled.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> rotate_sixteenths(Complex<T> z, int k) {
  using Real = arch::LaneOf<T>;
  constexpr auto sqrt_half = static_cast<Real>(0.70710678118654752440);
  constexpr auto cos_sixteenth = static_cast<Real>(0.92387953251128675613);
  constexpr auto sin_sixteenth = static_cast<Real>(0.38268343236508977173);
  if (k >= 4) z = {z.im, -z.re};
  if (k % 4 == 1) return z * Complex<Real>{cos_sixteenth, -sin_sixteenth};
  if (k % 4 == 2) return Complex<T>{z.re + z.im, z.im - z.re} * sqrt_half;
  if (k % 4 == 3) return z * Complex<Real>{sin_sixteenth, -cos_sixteenth};
  return z;
}

/// In place, with both input and output in natural order.
template <class T, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void butterfly(Complex<T> (&x)[Radix]) {
  static_assert(Radix <= 16);
  if constexpr (Radix > 1) {
    constexpr int half = Radix / 2;
    Complex<T> even[half];
    Complex<T> odd[half];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      even[i] = x[2 * i];
      odd[i] = x[2 * i + 1];
    }
    butterfly(even);
    butterfly(odd);
    EMMER_UNROLL
    for (int k = 0; k < half; ++k) {
      Complex<T> const turned = rotate_sixteenths(odd[k], k * (16 / Radix));
      x[k] = even[k] + turned;
      x[half + k] = even[k] - turned;
    }
  }
}

}  // namespace emmer::detail::fourier
