#pragma once

// The core of the CPU transforms: decimation in frequency, in place, down the rows of a buffer.
// A row is a vector of real parts and one of imaginary parts, and each lane is a transform of its
// own, so butterflies need no shuffles and all lanes share a twiddle.

#include <Kokkos_Core.hpp>
#include <vector>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/butterfly.hpp"
#include "emmer/fft/roots.hpp"

namespace emmer::detail::fourier::cpu {

/// The inverse transform is the forward one with real and imaginary parts exchanged on the way in
/// and out, which costs nothing while they are apart.
template <bool Inverse, class V>
EMMER_HOST_INLINE Complex<V> oriented(V const& re, V const& im) {
  return Inverse ? Complex<V>{im, re} : Complex<V>{re, im};
}

/// Neighbouring elements as a row. Lane i holds element arch::pair_in_lane(i).
template <bool Inverse, class V>
EMMER_HOST_INLINE Complex<V> load_row(Complex<arch::LaneOf<V>> const* elements) {
  auto const* reals = reinterpret_cast<arch::LaneOf<V> const*>(elements);
  V parts[2] = {arch::load<V>(reals), arch::load<V>(reals + arch::lanes_of<V>)};
  arch::unzip(parts);
  return oriented<Inverse>(parts[0], parts[1]);
}

/// Undoes load_row, with a place of its own for each half of the elements.
template <bool Inverse, class V>
EMMER_HOST_INLINE void store_row(arch::LaneOf<V>* low, arch::LaneOf<V>* high,
                                 Complex<V> const& row) {
  V parts[2] = {Inverse ? row.im : row.re, Inverse ? row.re : row.im};
  arch::zip(parts);
  arch::store(low, parts[0]);
  arch::store(high, parts[1]);
}

template <bool Inverse, class V>
EMMER_HOST_INLINE void store_row(Complex<arch::LaneOf<V>>* elements, Complex<V> const& row) {
  auto* const reals = reinterpret_cast<arch::LaneOf<V>*>(elements);
  store_row<Inverse>(reals, reals + arch::lanes_of<V>, row);
}

template <class V, int Count>
EMMER_HOST_INLINE void scale_all(Complex<V> (&rows)[Count], arch::LaneOf<V> scale) {
  if (scale == 1) return;
  EMMER_UNROLL
  for (int i = 0; i < Count; ++i) rows[i] = rows[i] * scale;
}

/// The passes of a transform of `length` rows: radix 8, after one or two of radix 4 or 2.
template <class Real>
struct RowPlan {
  int length = 0;
  /// For each pass but the last, and each butterfly j of a span: exp(-2 pi i r j / span), r >= 1.
  std::vector<Complex<Real>> twiddles;
  /// The row in which each output ends up.
  std::vector<int> row_of_output;

  static constexpr int radix_for(int span) {
    if (span <= 8) return span;
    return ceil_log2(span) % 3 == 0 ? 8 : 4;
  }

  RowPlan() = default;

  explicit RowPlan(int rows) : length(rows), row_of_output(rows) {
    auto const roots = roots_of_unity<Real>(length);
    for (int span = length, done = 1; span > 1;) {
      int const radix = radix_for(span);
      span /= radix;
      for (int j = 0; j < span && span > 1; ++j) {
        for (int r = 1; r < radix; ++r) twiddles.push_back(roots[r * j * done]);
      }
      for (int k = 0; k < length; ++k) row_of_output[k] += k / done % radix * span;
      done *= radix;
    }
  }
};

/// One pass over `count` rows, which it takes from source(row) and leaves in `rows`. It tells
/// source.after how far it has come, for prefetching.
template <int Radix, class V, class Source>
EMMER_HOST_INLINE void run_pass(Source const& source, Complex<V>* rows, int count, int span,
                                Complex<arch::LaneOf<V>> const* twiddles) {
  Index const gap = span / Radix;
  for (Index block = 0; block < count; block += span) {
    for (Index j = 0; j < gap; ++j) {
      Complex<V> legs[Radix];
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) legs[r] = source(block + j + r * gap);
      source.after((block / Radix + j) * Radix, Radix);
      butterfly(legs);
      rows[block + j] = legs[0];
      EMMER_UNROLL
      for (int r = 1; r < Radix; ++r) {
        rows[block + j + r * gap] =
            gap == 1 ? legs[r] : legs[r] * twiddles[j * (Radix - 1) + r - 1];
      }
    }
  }
}

/// Runs the pass on spans of `span` rows, and moves `span` and `twiddles` on to the next.
template <class V, class Source>
EMMER_NO_INLINE void run_next_pass(Source const source, Complex<V>* rows, int count, int& span,
                                   Complex<arch::LaneOf<V>> const*& twiddles) {
  int const radix = RowPlan<arch::LaneOf<V>>::radix_for(span);
  // The last two passes have constant gaps, which spares them all address arithmetic.
  if (span == 8) {
    run_pass<8>(source, rows, count, 8, twiddles);
  } else if (span == 64) {
    run_pass<8>(source, rows, count, 64, twiddles);
  } else if (radix == 8) {
    run_pass<8>(source, rows, count, span, twiddles);
  } else if (radix == 4) {
    run_pass<4>(source, rows, count, span, twiddles);
  } else {
    run_pass<2>(source, rows, count, 2, twiddles);
  }
  span /= radix;
  if (span > 1) twiddles += span * (radix - 1);
}

template <class V>
struct FromRows {
  Complex<V> const* rows;
  EMMER_HOST_INLINE Complex<V> operator()(Index row) const { return rows[row]; }
  EMMER_HOST_INLINE void after(Index /*rows_done*/, int /*rows_now*/) const {}
};

/// The passes that remain from `span` on.
template <class V>
void finish_passes(Complex<V>* rows, int count, int span,
                   Complex<arch::LaneOf<V>> const* twiddles) {
  // Half of a common L1 cache. More rows than this are finished a span at a time.
  constexpr int cached_rows = 16384 / sizeof(Complex<V>);
  if (count > cached_rows && count > span) {
    int const step = greater(span, cached_rows);
    for (int first = 0; first < count; first += step) {
      finish_passes(rows + first, lesser(step, count - first), span, twiddles);
    }
  } else if (span > 1) {
    run_next_pass(FromRows<V>{rows}, rows, count, span, twiddles);
    if (span > 1) finish_passes(rows, count, span, twiddles);
  }
}

}  // namespace emmer::detail::fourier::cpu
