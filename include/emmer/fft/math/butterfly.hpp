#pragma once

// Small forward DFTs in registers. `T` is a real number in a GPU thread, or a vector on a CPU.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/math/small_roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// z times exp(-2 pi i k / 16), for a k below 8 that is known once loops are unrolled.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> rotate_sixteenths(Complex<T> z, int k) {
  using Real = simd::LaneOf<T>;
  constexpr auto sqrt_half = static_cast<Real>(0.70710678118654752440);
  constexpr auto cos_sixteenth = static_cast<Real>(0.92387953251128675613);
  constexpr auto sin_sixteenth = static_cast<Real>(0.38268343236508977173);
  if (k >= 4) z = {z.im, -z.re};
  if (k % 4 == 1) return z * Complex<Real>{cos_sixteenth, -sin_sixteenth};
  if (k % 4 == 2) return Complex<T>{z.re + z.im, z.im - z.re} * sqrt_half;
  if (k % 4 == 3) return z * Complex<Real>{sin_sixteenth, -cos_sixteenth};
  return z;
}

/// z times exp(-2 pi i k / N), for an N that is odd or up to 16, and a k that is known once loops
/// are unrolled.
template <int N, class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> rotate(Complex<T> z, int k) {
  constexpr int twos = N & -N;
  constexpr int odd = N / twos;
  // As a sum of fractions, 1 / N is a / odd + b / twos, modulo 1.
  constexpr int a = twos == 2 ? (odd + 1) / 2 : 1;
  constexpr int b = N == 12 ? 3 : 1;
  if constexpr (odd > 1) {
    if (k % odd != 0) z = z * small_root<simd::LaneOf<T>>(a * k, odd);
  }
  int const sixteenths = b * k % twos * (16 / twos);
  if (sixteenths >= 8) z = {-z.re, -z.im};
  return rotate_sixteenths(z, sixteenths % 8);
}

template <class T, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void butterfly(Complex<T> (&x)[Radix]);

/// If `PairsDone`, each x[i] and x[i + Radix / 2] have already become their sum and difference.
template <bool PairsDone, class T, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void power_of_two_butterfly(Complex<T> (&x)[Radix]) {
  if constexpr (Radix > (PairsDone ? 2 : 1)) {
    constexpr int half = Radix / 2;
    Complex<T> even[half];
    Complex<T> odd[half];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      even[i] = x[2 * i];
      odd[i] = x[2 * i + 1];
    }
    power_of_two_butterfly<PairsDone>(even);
    power_of_two_butterfly<PairsDone>(odd);
    EMMER_UNROLL
    for (int k = 0; k < half; ++k) {
      Complex<T> const turned = rotate_sixteenths(odd[k], k * (16 / Radix));
      x[k] = even[k] + turned;
      x[half + k] = even[k] - turned;
    }
  }
}

/// Outputs k and Radix - k share the cosines' sum, and differ in the sign of the sines'.
template <class T, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void prime_butterfly(Complex<T> (&x)[Radix]) {
  constexpr int half = Radix / 2;
  Complex<T> const first = x[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
  EMMER_UNROLL
  for (int n = 1; n <= half; ++n) {
    sums[n - 1] = x[n] + x[Radix - n];
    differences[n - 1] = x[n] - x[Radix - n];
    x[0] += sums[n - 1];
  }
  EMMER_UNROLL
  for (int k = 1; k <= half; ++k) {
    auto const step = small_root<simd::LaneOf<T>>(k, Radix);
    Complex<T> cosines = first + sums[0] * step.re;
    Complex<T> sines = differences[0] * step.im;
    EMMER_UNROLL
    for (int n = 2; n <= half; ++n) {
      auto const root = small_root<simd::LaneOf<T>>(n * k, Radix);
      cosines += sums[n - 1] * root.re;
      sines += differences[n - 1] * root.im;
    }
    x[k] = {cosines.re - sines.im, cosines.im + sines.re};
    x[Radix - k] = {cosines.re + sines.im, cosines.im - sines.re};
  }
}

/// `B` butterflies of radix `A`, then `A` of radix `B`. Where the two have no common factor, Good's
/// order of the elements needs no twiddles between them.
template <int A, int B, class T>
KOKKOS_FORCEINLINE_FUNCTION void composite_butterfly(Complex<T> (&x)[A * B]) {
  constexpr bool coprime = B % A != 0;
  Complex<T> rows[A][B];
  EMMER_UNROLL
  for (int b = 0; b < B; ++b) {
    Complex<T> column[A];
    EMMER_UNROLL
    for (int a = 0; a < A; ++a) column[a] = x[(a * B + b * (coprime ? A : 1)) % (A * B)];
    butterfly(column);
    EMMER_UNROLL
    for (int a = 0; a < A; ++a) rows[a][b] = coprime ? column[a] : rotate<A * B>(column[a], a * b);
  }
  EMMER_UNROLL
  for (int a = 0; a < A; ++a) butterfly(rows[a]);
  EMMER_UNROLL
  for (int k = 0; k < A * B; ++k) x[k] = rows[k % A][coprime ? k % B : k / A];
}

inline constexpr int max_radix = 16;
inline constexpr int max_mixed_radix = 31;

/// The DFT of up to max_mixed_radix elements, in place, with both input and output in natural
/// order.
template <class T, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void butterfly(Complex<T> (&x)[Radix]) {
  static_assert(Radix <= max_mixed_radix);
  constexpr int twos = Radix & -Radix;
  if constexpr (twos == Radix) {
    power_of_two_butterfly<false>(x);
  } else if constexpr (twos > 1) {
    composite_butterfly<twos, Radix / twos>(x);
  } else if constexpr (Radix > 3 && Radix % 3 == 0) {
    composite_butterfly<3, Radix / 3>(x);
  } else if constexpr (Radix == 25) {
    composite_butterfly<5, 5>(x);
  } else {
    prime_butterfly(x);
  }
}

/// The butterfly of x[r] times twiddles[r], where twiddles[0] is 1 and the radix is a power of
/// two. Half of the products are folded into the first sums, as fused multiply-adds.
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
  power_of_two_butterfly<true>(x);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
