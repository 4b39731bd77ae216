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

/// In place, with both input and output in natural order. If `PairsDone`, each x[i] and
/// x[i + Radix / 2] have already become their sum and difference.
template <bool PairsDone = false, class T, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void butterfly(Complex<T> (&x)[Radix]) {
  static_assert(Radix <= 16);
  if constexpr (Radix > (PairsDone ? 2 : 1)) {
    constexpr int half = Radix / 2;
    Complex<T> even[half];
    Complex<T> odd[half];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      even[i] = x[2 * i];
      odd[i] = x[2 * i + 1];
    }
    butterfly<PairsDone>(even);
    butterfly<PairsDone>(odd);
    EMMER_UNROLL
    for (int k = 0; k < half; ++k) {
      Complex<T> const turned = rotate_sixteenths(odd[k], k * (16 / Radix));
      x[k] = even[k] + turned;
      x[half + k] = even[k] - turned;
    }
  }
}

/// The butterfly of x[r] times twiddles[r], where twiddles[0] is 1. Half of the products are folded
/// into the first sums, as fused multiply-adds.
template <class T, int Radix, class Factor>
KOKKOS_FORCEINLINE_FUNCTION void twiddled_butterfly(Complex<T> (&x)[Radix],
                                                    Complex<Factor> const* twiddles) {
  constexpr int half = Radix / 2;
  EMMER_UNROLL
  for (int i = 0; i < half; ++i) {
    Complex<T> const a = i == 0 ? x[0] : x[i] * twiddles[i];
    Complex<T> const b = x[half + i];
    Complex<Factor> const& w = twiddles[half + i];
    x[i] = {a.re + b.re * w.re - b.im * w.im, a.im + b.re * w.im + b.im * w.re};
    x[half + i] = {a.re * 2 - x[i].re, a.im * 2 - x[i].im};
  }
  butterfly<true>(x);
}

}  // namespace emmer::detail::fourier
