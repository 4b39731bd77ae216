#pragma once

// A real line of odd length goes through a complex transform of that length, in a buffer. Two lines
// never share one, since a NaN would then spread from one to the other.

#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Gives real elements an imaginary part of zero.
template <class Real>
void widen_elements(Lines<Real const> const in, Lines<Complex<Real>> const buffer, int count,
                    Index length) {
  constexpr int lanes = simd::native_lanes<Real>;
  Index const whole = in.along == 1 ? length / lanes * lanes : 0;
  for (int line = 0; line < count; ++line) {
    for (Index n = 0; n < whole; n += lanes) {
      store_row(buffer.at(line) + n, Row<Real>{load_row(in.at(line) + n), {}});
    }
  }
  for (Index n = whole; n < length; ++n) {
    for (int line = 0; line < count; ++line) *buffer.at(line, n) = {*in.at(line, n), 0};
  }
}

/// Keeps the real parts.
template <class Real>
void narrow_elements(Lines<Complex<Real>> const buffer, Lines<Real> const out, int count,
                     Index length) {
  constexpr int lanes = simd::native_lanes<Real>;
  Index const whole = out.along == 1 ? length / lanes * lanes : 0;
  for (int line = 0; line < count; ++line) {
    for (Index n = 0; n < whole; n += lanes) {
      store_row(out.at(line) + n, load_row(buffer.at(line) + n).re);
    }
  }
  for (Index n = whole; n < length; ++n) {
    for (int line = 0; line < count; ++line) *out.at(line, n) = buffer.at(line, n)->re;
  }
}

/// Writes the conjugates of `length` elements backwards, from just before `end`.
template <class Real>
void mirror_elements(Complex<Real> const* in, Complex<Real>* end, Index length) {
  constexpr int lanes = simd::native_lanes<Real>;
  Index n = 0;
  for (; n + lanes <= length; n += lanes) {
    store_row(end - n - lanes, reversed<Real>(conjugate(load_row(in + n))));
  }
  for (; n < length; ++n) end[-1 - n] = conjugate(in[n]);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
