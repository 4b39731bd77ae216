#pragma once

// The pipeline kernel's sweeps. One before the stages may load its cells from memory, and one after
// them may store them there.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/gpu/pipeline/line.hpp"
#include "emmer/fft/math/tap_tables.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// What a sweep has on its side that faces away from the stages.
enum class SweepSide : std::uint8_t {
  scratch,
  half_spectrum,
  coefficients  ///< Of a transform of type 2 or 3: cell k has that of k, and minus that of n - k.
};

struct SweepShape {
  int points;
  SweepForm form;
};

/// A sweep's table has each pair's mixing factor, then its two twiddles if any, then its cells.
template <class Real>
struct SweepEntries {
  TablePointer table;
  int count;
  bool has_twiddles;

  KOKKOS_FORCEINLINE_FUNCTION CellPair cells(int k) const {
    return table.at((has_twiddles ? 3 : 1) * count * sizeof(Complex<Real>))
        .template entry<CellPair>(k);
  }

  KOKKOS_FORCEINLINE_FUNCTION SweepFactors<Real> factors(int k, bool twiddles) const {
    SweepFactors<Real> found{table.entry<Complex<Real>>(k), {}, {}};
    if (twiddles) {
      found.low = table.entry<Complex<Real>>(count + k);
      found.high = table.entry<Complex<Real>>(2 * count + k);
    }
    return found;
  }
};

/// But for the sign of a coefficient's imaginary part, whose change would wait for the load.
template <SweepSide Side, class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> load_swept(MemoryLine<Real> const& line, int k,
                                                     bool exists) {
  Complex<Real> cell = {};
  if constexpr (Side == SweepSide::half_spectrum) {
    if (exists && k < line.count) cell = line.template load<Complex<Real>>(k);
  } else {
    if (exists && 2 * k <= line.count) cell.re = line.template load<Real>(k);
    if (exists && k > 0 && 2 * k < line.count) cell.im = line.template load<Real>(line.count - k);
  }
  return cell;
}

template <SweepSide Side, class Real>
KOKKOS_FORCEINLINE_FUNCTION void store_swept(MemoryLine<Real> const& line, int k,
                                             Complex<Real> cell) {
  if constexpr (Side == SweepSide::half_spectrum) {
    if (k < line.count) line.store(k, cell);
  } else {
    if (2 * k <= line.count) line.store(k, cell.re);
    if (k > 0 && 2 * k < line.count) line.store(line.count - k, -cell.im);
  }
}

/// `edge` is the weight of coefficient 0, over that of the others.
template <bool Before, SweepSide Side, class Real, class Team>
EMMER_ONE_COPY KOKKOS_FUNCTION void run_sweep(Team team, SweepShape shape, int count, int table,
                                              LineShare share, MemoryLine<Real> line, Real edge) {
  constexpr bool loads_memory = Before && Side != SweepSide::scratch;
  // A thread has up to nine pairs of a full tile.
  constexpr int together = loads_memory ? 9 : 3;
  SweepEntries<Real> const entries{TablePointer::in(team, table), count, shape.form.twiddles};
  SweepForm form = shape.form;
  if constexpr (Side != SweepSide::scratch) form.twiddles = Side == SweepSide::coefficients;
  auto* const cells = share.scratch<Complex<Real>>(team);
  EMMER_NO_UNROLL
  for (int first = share.first; first < count; first += together * share.spread) {
    Complex<Real> low[together];
    Complex<Real> high[together];
    EMMER_UNROLL
    for (int i = 0; i < together; ++i) {
      int const k = first + i * share.spread;
      if constexpr (loads_memory) {
        low[i] = load_swept<Side>(line, k, k < count);
        high[i] = load_swept<Side>(line, shape.points - k, k < count);
      } else {
        CellPair const pair = entries.cells(k < count ? k : first);
        low[i] = load_cell(cells + pair.low);
        high[i] = load_cell(cells + pair.high);
      }
    }
    EMMER_UNROLL
    for (int i = 0; i < together; ++i) {
      int const k = first + i * share.spread;
      if (k >= count) continue;
      bool const is_first = i == 0 && k == 0;
      SweepFactors<Real> factors = entries.factors(k, form.twiddles);
      if (Side == SweepSide::coefficients && is_first) factors.low = factors.low * edge;
      if constexpr (Before && Side == SweepSide::coefficients) {
        low[i] = conjugate(low[i]);
        high[i] = conjugate(high[i]);
      }
      Before ? sweep_before(form, is_first, factors, low[i], high[i])
             : sweep_after(form, is_first, factors, low[i], high[i]);
      if constexpr (Before || Side == SweepSide::scratch) {
        CellPair const pair = entries.cells(k);
        store_cell(cells + pair.high, high[i]);
        store_cell(cells + pair.low, low[i]);
      } else {
        store_swept<Side>(line, shape.points - k, high[i]);
        store_swept<Side>(line, k, low[i]);
      }
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
