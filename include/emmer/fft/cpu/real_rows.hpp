#pragma once

// What makes a real transform of a complex one, with a transform in each vector lane. An even
// length takes its elements in pairs. An odd one has zeros for its imaginary parts.

#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/cpu/postprocess.hpp"
#include "emmer/fft/cpu/row_plan.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Of the complex transform inside a real one.
constexpr Index inner_length(Index length) {
  return length % 2 == 0 ? length / 2 : length;
}

/// In each step, bin(k) is the row of element k of the spectrum.
template <class Real>
class RealRows {
  using V = simd::Vector<Real>;

 public:
  [[gnu::cold]] explicit RealRows(Index length)
      : length_(length),
        plan_(inner_length(length)),
        roots_(roots_of_unity<Real>(length, length / 4 + 1)) {}

  Index bytes() const { return plan_.bytes() + bytes_of(roots_); }

  Index length() const { return length_; }
  Index bins() const { return length_ / 2 + 1; }
  bool is_even() const { return length_ % 2 == 0; }
  RowPlan<Real> const& plan() const { return plan_; }

  /// Lays out a signal for the forward passes. It may lie at the start of `rows`.
  void load_signal(V const* signal, Index stride, Row<Real>* rows) const {
    if (is_even()) {
      for (Index n = 0; n < length_; ++n) reinterpret_cast<V*>(rows)[n] = signal[n * stride];
    } else {
      for (Index n = length_ - 1; n >= 0; --n) rows[n] = {signal[n * stride], V{}};
    }
  }

  /// After those passes. A bin may be the row in which they left its output.
  template <class Bin>
  EMMER_HOST_INLINE void store_spectrum(Row<Real> const* rows, Bin const& bin) const {
    int const* const row_of = plan_.row_of_output(false);
    Index const half = length_ / 2;
    if (!is_even()) {
      for (Index k = 0; k <= half; ++k) bin(k) = copy_of(rows[row_of[k]]);
      return;
    }
    bin(half) = {rows[0].re - rows[0].im, V{}};
    bin(0) = {rows[0].re + rows[0].im, V{}};
    for (Index k = 1; 2 * k <= half; ++k) {
      Row<Real> low = copy_of(rows[row_of[k]]);
      Row<Real> high = copy_of(rows[row_of[half - k]]);
      postprocess_pair(low, high, roots_[k], Real{1}, Real{0.5});
      bin(k) = copy_of(low);
      bin(half - k) = copy_of(high);
    }
  }

  /// Lays out a spectrum for the inverse passes. Bin k may be rows[k].
  template <class Bin>
  EMMER_HOST_INLINE void load_spectrum(Bin const& bin, Row<Real>* rows) const {
    Index const half = length_ / 2;
    if (!is_even()) {
      rows[0] = {bin(0).re, V{}};
      for (Index k = 1; k <= half; ++k) {
        rows[k] = copy_of(bin(k));
        rows[length_ - k] = conjugate(rows[k]);
      }
      return;
    }
    rows[0] = {bin(0).re + bin(half).re, bin(0).re - bin(half).re};
    for (Index k = 1; 2 * k <= half; ++k) {
      Row<Real> low = copy_of(bin(k));
      Row<Real> high = copy_of(bin(half - k));
      postprocess_pair(low, high, roots_[k], Real{-1}, Real{1});
      rows[k] = copy_of(low);
      rows[half - k] = copy_of(high);
    }
  }

  /// Where the inverse passes leave element n of the signal, counted in vectors: two a row.
  int vector_of_output(Index n) const {
    int const* const row_of = plan_.row_of_output(true);
    return is_even() ? 2 * row_of[n / 2] + static_cast<int>(n % 2) : 2 * row_of[n];
  }

 private:
  /// g++ copies a whole struct in narrow pieces.
  EMMER_HOST_INLINE static Row<Real> copy_of(Row<Real> const& row) { return {row.re, row.im}; }

  Index length_;
  RowPlan<Real> plan_;
  std::vector<Complex<Real>> roots_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
