#pragma once

// The core of the CPU transforms: decimation in frequency, in place, down the rows of a buffer.
// Each lane is a transform of its own, so all lanes share a twiddle.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/fft/cpu/row_plan.hpp"
#include "emmer/fft/cpu/rows.hpp"
#include "emmer/fft/math/butterfly.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// A pass's source gives the rows of one span at a time. It is told how far the pass has come, for
/// prefetching.
template <class V>
struct FromRows {
  Complex<V> const* rows;

  EMMER_HOST_INLINE Complex<V> operator()(Index row) const { return {rows[row].re, rows[row].im}; }
  EMMER_HOST_INLINE void after(Index /*rows_done*/, int /*rows_now*/) const {}
  EMMER_HOST_INLINE void next_span(Index span) { rows += span; }
};

/// One pass over `count` rows, which it leaves in `rows`. A `Gap` other than 0 is that between
/// points.
template <int Radix, int Gap = 0, class V, class Source>
EMMER_NO_INLINE void run_pass(Source const& given, Complex<V>* rows, Index count, int span,
                              Complex<simd::LaneOf<V>> const* twiddles) {
  // Skipping twiddles of 1 takes a branch that costs registers, so it is only for the passes that
  // may be the last and have no variant for that.
  constexpr bool skips_ones = std::is_same_v<Source, FromRows<V>> && !is_power_of_two(Radix);
  Source source = given;
  Index const gap = Gap > 0 ? Gap : span / Radix;
  for (Complex<V>* const end = rows + count; rows < end; rows += gap * Radix) {
    for (Index j = 0; j < gap; ++j) {
      Complex<V> points[Radix];
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) points[r] = source(j + r * gap);
      source.after(j * Radix, Radix);
      butterfly(points);
      auto const store = [&](int r, Complex<V> const& row) EMMER_INLINE_LAMBDA {
        rows[j + r * gap].re = row.re;
        rows[j + r * gap].im = row.im;
      };
      store(0, points[0]);
      if (Gap == 1 || (skips_ones && j == 0)) {
        EMMER_UNROLL
        for (int r = 1; r < Radix; ++r) store(r, points[r]);
      } else {
        EMMER_UNROLL
        for (int r = 1; r < Radix; ++r) store(r, points[r] * twiddles[j * (Radix - 1) + r - 1]);
      }
    }
    source.next_span(gap * Radix);
  }
}

/// prime_butterfly for a radix known only at run time, on points[0], points[gap] and so on.
template <class V, class Real>
EMMER_HOST_INLINE void looped_butterfly(Complex<V>* points, Index gap, int radix,
                                        Complex<Real> const* roots) {
  // Each pair of outputs keeps four sums in registers.
  constexpr int together = simd::vector_registers / 8;
  int const half = radix / 2;
  Complex<V> sums[max_looped_prime / 2];
  Complex<V> differences[max_looped_prime / 2];
  Complex<V> const first{points[0].re, points[0].im};
  Complex<V> total = first;
  for (int n = 0; n < half; ++n) {
    sums[n] = points[(n + 1) * gap] + points[(radix - n - 1) * gap];
    differences[n] = points[(n + 1) * gap] - points[(radix - n - 1) * gap];
    total += sums[n];
  }
  points[0] = {total.re, total.im};
  for (int next = 1; next <= half; next += together) {
    int const k = lesser(next, half + 1 - together);
    Complex<V> cosines[together] = {};
    Complex<V> sines[together] = {};
    int power[together] = {};
    for (int n = 0; n < half; ++n) {
      EMMER_UNROLL
      for (int i = 0; i < together; ++i) {
        power[i] += k + i;
        power[i] -= power[i] >= radix ? radix : 0;
        cosines[i] += sums[n] * roots[power[i]].re;
        sines[i] += differences[n] * roots[power[i]].im;
      }
    }
    EMMER_UNROLL
    for (int i = 0; i < together; ++i) {
      Complex<V> const even = first + cosines[i];
      points[(k + i) * gap] = {even.re - sines[i].im, even.im + sines[i].re};
      points[(radix - k - i) * gap] = {even.re + sines[i].im, even.im - sines[i].re};
    }
  }
}

template <class V, class Real>
EMMER_NO_INLINE void run_looped_pass(Complex<V>* rows, Index count, RadixPass const pass,
                                     Complex<Real> const* twiddles) {
  Index const gap = pass.span / pass.radix;
  for (Index block = 0; block < count; block += pass.span) {
    for (Index j = 0; j < gap; ++j) {
      Complex<V>* const points = rows + block + j;
      looped_butterfly(points, gap, pass.radix, twiddles + gap * (pass.radix - 1));
      if (j == 0) continue;
      for (int r = 1; r < pass.radix; ++r) {
        points[r * gap] = points[r * gap] * twiddles[j * (pass.radix - 1) + r - 1];
      }
    }
  }
}

/// Runs the pass if its radix is one of `Radices`.
template <int... Radices, class V, class Source, class Real>
bool try_pass(Source const& source, Complex<V>* rows, Index count, RadixPass const& pass,
              Complex<Real> const* twiddles) {
  return ((pass.radix == Radices &&
           (run_pass<Radices>(source, rows, count, pass.span, twiddles), true)) ||
          ...);
}

template <class V, class Real>
void run_any_pass(Complex<V>* rows, Index count, RadixPass const& pass,
                  Complex<Real> const* twiddles) {
  FromRows<V> const source{rows};
  // A power of two's last two passes have constant gaps, which spares them all address arithmetic.
  if (pass.span == pass.radix) {
    if (pass.radix == 8) return run_pass<8, 1>(source, rows, count, 8, twiddles);
    if (pass.radix == 4) return run_pass<4, 1>(source, rows, count, 4, twiddles);
    if (pass.radix == 2) return run_pass<2, 1>(source, rows, count, 2, twiddles);
  }
  if (pass.span == 64 && pass.radix == 8) return run_pass<8, 8>(source, rows, count, 64, twiddles);
  if (try_pass<8, 4, 2, 3, 5, 6, 7, 9, 10, 11, 12, 13>(source, rows, count, pass, twiddles)) return;
  run_looped_pass(rows, count, pass, twiddles);
}

/// The passes from number `first` on, over `count` rows: one or more of the plan's transforms.
template <class Real>
EMMER_NO_INLINE void run_passes(RowPlan<Real> const& plan, Row<Real>* rows, Index count,
                                int first = 0) {
  // More rows than the cache holds are finished a few spans at a time.
  for (int number = first; number < plan.pass_count(); ++number) {
    RadixPass const& pass = plan.pass(number);
    if (count > cached_rows<Real> && count > pass.span) {
      Index const step = greater(cached_rows<Real> / pass.span, 1) * pass.span;
      for (Index row = 0; row < count; row += step) {
        run_passes(plan, rows + row, lesser(step, count - row), number);
      }
      return;
    }
    run_any_pass(rows, count, pass, plan.twiddles(pass));
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
