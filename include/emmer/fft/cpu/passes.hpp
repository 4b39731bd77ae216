#pragma once

// The core of the CPU transforms: decimation in frequency, in place, down the rows of a buffer.
// Each lane is a transform of its own, so all lanes share a twiddle.

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/fft/butterfly.hpp"
#include "emmer/fft/cpu/row_plan.hpp"
#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::fourier::cpu {

template <class V>
struct FromRows {
  Complex<V> const* rows;
  EMMER_HOST_INLINE Complex<V> operator()(Index row) const { return {rows[row].re, rows[row].im}; }
  EMMER_HOST_INLINE void after(Index /*rows_done*/, int /*rows_now*/) const {}
};

/// One pass over `count` rows, which it takes from source(row) and leaves in `rows`. It tells
/// source.after how far it has come, for prefetching. A `Gap` other than 0 is that between legs.
template <int Radix, int Gap = 0, class V, class Source>
EMMER_NO_INLINE void run_pass(Source const source, Complex<V>* rows, Index count, int span,
                              Complex<arch::LaneOf<V>> const* twiddles) {
  Index const gap = Gap > 0 ? Gap : span / Radix;
  Index done = 0;
  for (Index block = 0; block < count; block += gap * Radix) {
    for (Index j = 0; j < gap; ++j, done += Radix) {
      Complex<V> legs[Radix];
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) legs[r] = source(block + j + r * gap);
      source.after(done, Radix);
      butterfly(legs);
      if (Gap > 1 || j > 0) {
        EMMER_UNROLL
        for (int r = 1; r < Radix; ++r) legs[r] = legs[r] * twiddles[j * (Radix - 1) + r - 1];
      }
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) {
        rows[block + j + r * gap].re = legs[r].re;
        rows[block + j + r * gap].im = legs[r].im;
      }
    }
  }
}

/// prime_butterfly for a radix known only at run time, on legs[0], legs[gap] and so on.
template <class V, class Real>
EMMER_HOST_INLINE void looped_butterfly(Complex<V>* legs, Index gap, int radix,
                                        Complex<Real> const* roots) {
  // Each pair of outputs keeps four sums in registers.
  constexpr int together = arch::vector_registers / 8;
  int const half = radix / 2;
  Complex<V> sums[max_looped_prime / 2];
  Complex<V> differences[max_looped_prime / 2];
  Complex<V> const first{legs[0].re, legs[0].im};
  Complex<V> total = first;
  for (int n = 0; n < half; ++n) {
    sums[n] = legs[(n + 1) * gap] + legs[(radix - n - 1) * gap];
    differences[n] = legs[(n + 1) * gap] - legs[(radix - n - 1) * gap];
    total += sums[n];
  }
  legs[0] = {total.re, total.im};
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
      legs[(k + i) * gap] = {even.re - sines[i].im, even.im + sines[i].re};
      legs[(radix - k - i) * gap] = {even.re + sines[i].im, even.im - sines[i].re};
    }
  }
}

template <class V, class Real>
EMMER_NO_INLINE void run_looped_pass(Complex<V>* rows, Index count, Pass const pass,
                                     Complex<Real> const* twiddles) {
  Index const gap = pass.span / pass.radix;
  for (Index block = 0; block < count; block += pass.span) {
    for (Index j = 0; j < gap; ++j) {
      Complex<V>* const legs = rows + block + j;
      looped_butterfly(legs, gap, pass.radix, twiddles + gap * (pass.radix - 1));
      if (j == 0) continue;
      for (int r = 1; r < pass.radix; ++r) {
        legs[r * gap] = legs[r * gap] * twiddles[j * (pass.radix - 1) + r - 1];
      }
    }
  }
}

template <class V, class Real>
void run_any_pass(Complex<V>* rows, Index count, Pass const& pass, Complex<Real> const* twiddles) {
  FromRows<V> const source{rows};
  int const span = pass.span;
  switch (pass.radix) {
    case 2:
      return run_pass<2>(source, rows, count, span, twiddles);
    case 3:
      return run_pass<3>(source, rows, count, span, twiddles);
    case 4:
      return run_pass<4>(source, rows, count, span, twiddles);
    case 5:
      return run_pass<5>(source, rows, count, span, twiddles);
    case 6:
      return run_pass<6>(source, rows, count, span, twiddles);
    case 7:
      return run_pass<7>(source, rows, count, span, twiddles);
    case 8:
      // A power of two's last two passes have constant gaps, which spares all address arithmetic.
      if (span == 8) return run_pass<8, 1>(source, rows, count, span, twiddles);
      if (span == 64) return run_pass<8, 8>(source, rows, count, span, twiddles);
      return run_pass<8>(source, rows, count, span, twiddles);
    case 9:
      return run_pass<9>(source, rows, count, span, twiddles);
    case 10:
      return run_pass<10>(source, rows, count, span, twiddles);
    case 11:
      return run_pass<11>(source, rows, count, span, twiddles);
    case 13:
      return run_pass<13>(source, rows, count, span, twiddles);
    default:
      return run_looped_pass(rows, count, pass, twiddles);
  }
}

/// The passes from number `first` on, over `count` rows: one or more of the plan's transforms.
template <class Real>
EMMER_NO_INLINE void run_passes(RowPlan<Real> const& plan, Row<Real>* rows, Index count,
                                int first = 0) {
  // Half of a common L1 cache. More rows than this are finished a few spans at a time.
  constexpr int cached_rows = 16384 / sizeof(Row<Real>);
  for (int number = first; number < plan.pass_count(); ++number) {
    Pass const& pass = plan.pass(number);
    if (count > cached_rows && count > pass.span) {
      Index const step = greater(cached_rows / pass.span, 1) * pass.span;
      for (Index row = 0; row < count; row += step) {
        run_passes(plan, rows + row, lesser(step, count - row), number);
      }
      return;
    }
    run_any_pass(rows, count, pass, plan.twiddles(pass));
  }
}

}  // namespace emmer::detail::fourier::cpu
