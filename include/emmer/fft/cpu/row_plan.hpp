#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Primes up to this have an unrolled butterfly, and larger ones a looped one.
inline constexpr int max_unrolled_prime = 13;

/// A looped butterfly takes about as many operations an element as its radix. Beyond this,
/// Bluestein's algorithm takes fewer.
inline constexpr int max_looped_prime = 127;

/// The largest prime factor, or something above max_looped_prime if that is.
inline Index largest_factor(Index length) {
  length >>= std::countr_zero(static_cast<std::uint64_t>(length));
  for (Index factor = 3; factor <= max_looped_prime && factor * factor <= length;) {
    if (length % factor == 0) {
      length /= factor;
    } else {
      factor += 2;
    }
  }
  return greater<Index>(length, 2);
}

/// The radix in which the twos that the passes of 8 leave over can join an odd factor, or 1. It is
/// 100 for two passes of 10, which pay only if the points leave registers for twiddles.
inline int joined_radix(int span, int spare_twos) {
  if (spare_twos == 2 && span % 5 == 0) return 10;
  if (spare_twos > 1 && span % 3 == 0) return 3 * spare_twos;
  return spare_twos == 4 && span % 25 == 0 && simd::vector_registers > 16 ? 100 : 1;
}

/// The radix of the pass on spans of `span` rows. Odd factors are first and eights last, so that
/// their gaps are constant, and so that large radices tend to be where there are no twiddles.
inline int radix_for(int span) {
  int const twos = span & -span;
  int const spare_twos = 1 << ceil_log2(twos) % 3;
  int const joined = joined_radix(span, spare_twos);
  int const odd = span / twos / (joined / (joined & -joined));
  if (odd % 9 == 0) return 9;
  for (int radix = 3; radix <= odd; radix += 2) {
    if (odd % radix == 0) return radix;
  }
  if (joined > 1) return joined == 100 ? 10 : joined;
  return spare_twos == 1 ? 8 : lesser(twos, 4);
}

struct RadixPass {
  int radix;
  int span;
  int first_twiddle;
};

/// The passes of a transform of `length` rows, or of `stride` such transforms that are interleaved.
template <class Real>
class RowPlan {
 public:
  [[gnu::cold]] explicit RowPlan(Index rows, int stride = 1)
      : length_(static_cast<int>(rows)), row_of_output_(2 * table_pitch()) {
    auto const roots = roots_of_unity<Real>(length_);
    int twiddles = 0;
    for (int span = length_; span > 1; ++pass_count_) {
      int const radix = radix_for(span);
      passes_[pass_count_] = {radix, span * stride, twiddles};
      span /= radix;
      twiddles += span * stride * (radix - 1) + (radix > max_unrolled_prime ? radix : 0);
    }
    twiddles_.resize(twiddles);

    Complex<Real>* twiddle = twiddles_.data();
    int* const forward = row_of_output_.data();
    for (int p = 0; p < pass_count_; ++p) {
      int const radix = passes_[p].radix;
      int const gap = passes_[p].span / stride / radix;
      int const done = length_ / (gap * radix);
      for (int j = 0; j < gap * stride; ++j) {
        for (int r = 1; r < radix; ++r) *twiddle++ = roots[r * (j / stride) * done];
      }
      if (radix > max_unrolled_prime) {
        for (int r = 0; r < radix; ++r) *twiddle++ = roots[r * gap * done];
      }
      for (int k = done; k < done * radix; ++k) forward[k] = forward[k - done] + gap;
    }
    for (int k = 1; k < length_; ++k) forward[table_pitch() + k] = forward[length_ - k];
    forward[length_] = length_;
  }

  int length() const { return length_; }
  int pass_count() const { return pass_count_; }
  RadixPass const& pass(int number) const { return passes_[number]; }

  /// For each butterfly j of a span, exp(-2 pi i r j / span) from r = 1. Then, for a looped
  /// butterfly, the roots of its radix.
  Complex<Real> const* twiddles(RadixPass const& pass) const {
    return twiddles_.data() + pass.first_twiddle;
  }

  /// The row in which each output ends up. The inverse transform is the forward one read backwards,
  /// so that this is all that tells them apart. Forward, output `length` has the row after the
  /// last, for a real transform's last bin. A vector's worth of further entries may be read.
  int const* row_of_output(bool inverse) const {
    return row_of_output_.data() + (inverse ? table_pitch() : 0);
  }

  Index bytes() const { return bytes_of(twiddles_) + bytes_of(row_of_output_); }

 private:
  int table_pitch() const { return length_ + 1 + simd::native_lanes<Real>; }

  int length_;
  int pass_count_ = 0;
  RadixPass passes_[16] = {};
  std::vector<Complex<Real>> twiddles_;
  std::vector<int> row_of_output_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
