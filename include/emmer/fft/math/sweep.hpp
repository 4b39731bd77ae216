#pragma once

// What real, cosine and sine transforms do before and after their complex DFT of L cells. A sweep
// takes the cells k and L - k together, for k up to L / 2. `T` is a real number or a CPU's vector.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

struct SweepForm {
  bool mixes = false;     ///< Between the spectrum of a real signal's pairs and that of the signal.
  bool mirrors = false;   ///< Completes half of a real signal's spectrum.
  bool twiddles = false;  ///< Turns each cell by a root of its own.

  KOKKOS_FORCEINLINE_FUNCTION bool exists() const { return mixes || mirrors || twiddles; }
};

template <class Real>
struct SweepFactors {
  Complex<Real> mixing;
  Complex<Real> low;
  Complex<Real> high;
};

/// Its factors are given as powers of a root of unity.
struct Sweep {
  SweepForm form = {};
  bool conjugates = false;
  Index mixing_step = 0;
  Index first_twiddle = 0;
  Index twiddle_step = 0;

  EMMER_TAKES_HOST_LAMBDAS
  template <class Real, class Roots>
  KOKKOS_FUNCTION SweepFactors<Real> factors(Index k, Index cells, Roots const& root) const {
    Complex<Real> const turn = root(k * mixing_step);
    SweepFactors<Real> const found{{turn.im, -turn.re},
                                   root(first_twiddle + k * twiddle_step),
                                   root(first_twiddle + (cells - k) * twiddle_step)};
    if (!conjugates) return found;
    return {conjugate(found.mixing), conjugate(found.low), conjugate(found.high)};
  }
};

/// Going forward, it leaves twice the signal's spectrum.
template <class T, class Real>
KOKKOS_FORCEINLINE_FUNCTION void mix_pair(Complex<T>& low, Complex<T>& high,
                                          Complex<Real> const& mixing) {
  Complex<T> const sum = low + conjugate(high);
  Complex<T> const turned = (low - conjugate(high)) * mixing;
  low = sum + turned;
  high = conjugate(sum - turned);
}

/// `is_first` is for k = 0, whose cells a real signal's spectrum has no imaginary parts in.
template <class T, class Real>
KOKKOS_FORCEINLINE_FUNCTION void sweep_before(SweepForm form, bool is_first,
                                              SweepFactors<Real> const& factors, Complex<T>& low,
                                              Complex<T>& high) {
  if (form.twiddles) {
    // The middle coefficient of a type-3 transform is its own mirror image.
    if (is_first && form.mixes) high.im = -high.re;
    low = low * factors.low;
    high = high * factors.high;
  }
  if (is_first && (form.mixes || form.mirrors)) low.im = high.im = T{};
  if (form.mirrors) high = conjugate(low);
  if (form.mixes) mix_pair(low, high, factors.mixing);
}

template <class T, class Real>
KOKKOS_FORCEINLINE_FUNCTION void sweep_after(SweepForm form, bool is_first,
                                             SweepFactors<Real> const& factors, Complex<T>& low,
                                             Complex<T>& high) {
  if (form.mixes) {
    if (is_first) high = {low.re, low.im};
    mix_pair(low, high, factors.mixing);
  }
  if (form.twiddles) {
    low = low * factors.low;
    high = high * factors.high;
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
