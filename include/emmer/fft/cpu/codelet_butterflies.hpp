#pragma once

// Scaled DFTs of up to max_radix elements, in registers. Complex elements are their real and
// imaginary parts in turn.

#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/fft/math/butterfly.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class V, int Count>
EMMER_HOST_INLINE void complex_butterfly(V const (&in)[Count], V (&out)[Count],
                                         simd::LaneOf<V> scale, bool inverse) {
  constexpr int length = Count / 2;
  Complex<V> points[length];
  EMMER_UNROLL
  for (int n = 0; n < length; ++n) points[n] = {in[2 * n], in[2 * n + 1]};
  butterfly(points);
  if (inverse) {
    EMMER_UNROLL
    for (int k = 1; k < (length + 1) / 2; ++k) {
      std::swap(points[k].re, points[length - k].re);
      std::swap(points[k].im, points[length - k].im);
    }
  }
  if (scale != 1) {
    EMMER_UNROLL
    for (int k = 0; k < length; ++k) points[k] = points[k] * scale;
  }
  EMMER_UNROLL
  for (int k = 0; k < length; ++k) {
    out[2 * k] = points[k].re;
    out[2 * k + 1] = points[k].im;
  }
}

/// Whether element `length - n` is another than element n.
constexpr bool has_mirror(int n, int length) {
  return 2 * n % length != 0;
}

/// Over n up to Length / 2, the sums of even[n] and of odd[n] times the real and the imaginary part
/// of exp(-2 pi i n k / Length). An odd[n] without a mirror is not read.
template <int Length, class V>
EMMER_HOST_INLINE Complex<V> symmetric_sums(V const* even, V const* odd, int k) {
  using Root = Complex<simd::LaneOf<V>>;
  Complex<V> sums{even[0], V{}};
  EMMER_UNROLL
  for (int n = 1; n <= Length / 2; ++n) {
    Root const root = rotate<Length>(Root{1, 0}, n * k % Length);
    if (root.re != 0) sums.re += even[n] * root.re;
    // The compiler may not drop the addition of the first term to 0.
    if (root.im != 0) sums.im = n == 1 ? odd[n] * root.im : sums.im + odd[n] * root.im;
  }
  return sums;
}

template <class V, int Length>
EMMER_HOST_INLINE void real_butterfly(V const (&signal)[Length], V (&spectrum)[Length / 2 * 2 + 2],
                                      simd::LaneOf<V> scale) {
  V even[Length / 2 + 1];
  V odd[Length / 2 + 1];
  EMMER_UNROLL
  for (int n = 0; n <= Length / 2; ++n) {
    V const mirror = signal[(Length - n) % Length];
    even[n] = (has_mirror(n, Length) ? signal[n] + mirror : signal[n]) * scale;
    odd[n] = (signal[n] - mirror) * scale;
  }
  EMMER_UNROLL
  for (int k = 0; k <= Length / 2; ++k) {
    Complex<V> const sums = symmetric_sums<Length>(even, odd, k);
    spectrum[2 * k] = sums.re;
    spectrum[2 * k + 1] = sums.im;
  }
}

template <class V, int Length>
EMMER_HOST_INLINE void inverse_real_butterfly(V const (&spectrum)[Length / 2 * 2 + 2],
                                              V (&signal)[Length], simd::LaneOf<V> scale) {
  V even[Length / 2 + 1];
  V odd[Length / 2 + 1];
  EMMER_UNROLL
  for (int k = 0; k <= Length / 2; ++k) {
    even[k] = spectrum[2 * k] * (has_mirror(k, Length) ? 2 * scale : scale);
    odd[k] = spectrum[2 * k + 1] * (2 * scale);
  }
  EMMER_UNROLL
  for (int n = 0; n <= Length / 2; ++n) {
    Complex<V> const sums = symmetric_sums<Length>(even, odd, n);
    signal[n] = has_mirror(n, Length) ? sums.re + sums.im : sums.re;
    if (has_mirror(n, Length)) signal[Length - n] = sums.re - sums.im;
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
