#pragma once

// One stage of the pipeline kernel's DFT. In the first and the last, point r of butterfly b is cell
// b + r butterflies in natural order, so those can read and write memory.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/fft/gpu/pipeline/line.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Neighbouring butterflies lie in neighbouring rows, where they have the same twiddles.
struct StageShape {
  Divisor rows;  ///< 1 in the first stage, which runs across them.
  int row_pitch;
  Divisor gap;    ///< Between the positions of a butterfly.
  int cell_step;  ///< The same in scratch.
};

/// What a stage or a sweep does besides its arithmetic, as bits.
enum Duty : std::uint8_t {
  loads = 1,
  stores = 2,
  stores_backwards = 4,  ///< Besides `stores`, for an inverse.
  /// Transposed and run from the last, the stages take their inputs from where they would leave
  /// their outputs. The inverse within a fused step runs so.
  is_transposed = 8
};

/// A table has these powers of each butterfly's twiddle, and the others are products of two.
inline constexpr int tabled_powers[] = {1, 2, 3, 4, 8, 12};

/// `table` has the first power for each of `gap` butterflies, then the next, and so on.
template <int Radix, class Real>
KOKKOS_FORCEINLINE_FUNCTION void twiddle_points(Complex<Real> (&x)[Radix], TablePointer table,
                                                int j, int gap) {
  Complex<Real> fine[4] = {};
  Complex<Real> coarse = {};
  EMMER_UNROLL
  for (int r = 1; r < Radix; ++r) {
    if (r < 4) fine[r] = table.entry<Complex<Real>>((r - 1) * gap + j);
    if (r % 4 == 0) coarse = table.entry<Complex<Real>>((2 + r / 4) * gap + j);
    if (r > 4 && r % 4 != 0) {
      x[r] = x[r] * (coarse * fine[r % 4]);
    } else {
      x[r] = x[r] * (r < 4 ? fine[r % 4] : coarse);
    }
  }
}

/// A truncated line has the cells at both ends, as LineTransform says.
template <int Radix, class Real>
KOKKOS_FORCEINLINE_FUNCTION void load_points(MemoryLine<Real> const& line, int first, int gap,
                                             Complex<Real> (&x)[Radix]) {
  int const dropped = Radix * gap - line.count;
  if (dropped == 0) {
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) x[r] = line.template load<Complex<Real>>(first + r * gap);
    return;
  }
  EMMER_UNROLL
  for (int r = 0; r < Radix; ++r) {
    int const cell = first + r * gap;
    bool const is_low = 2 * cell < line.count;
    int const k = is_low ? cell : cell - dropped;
    x[r] = {};
    if (is_low || 2 * k > line.count) x[r] = line.template load<Complex<Real>>(k);
  }
}

template <int Radix, class Real>
KOKKOS_FORCEINLINE_FUNCTION void store_points(MemoryLine<Real> const& line, int first, int gap,
                                              bool backwards, Complex<Real> const (&x)[Radix]) {
  int const dropped = Radix * gap - line.count;
  if (dropped == 0) {
    int const start = backwards ? line.count - first : first;
    int const step = backwards ? -gap : gap;
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) line.store(r == 0 && first == 0 ? 0 : start + r * step, x[r]);
    return;
  }
  EMMER_UNROLL
  for (int r = 0; r < Radix; ++r) {
    int const cell = first + r * gap;
    bool const is_low = 2 * cell < line.count;
    int const k = is_low ? cell : cell - dropped;
    if (is_low || 2 * k > line.count) line.store(k, x[r]);
  }
  if (first == 0 && line.count % 2 == 0) line.store(line.count / 2, Complex<Real>{});
}

template <int Radix, bool MayTranspose, class Real, class Team>
EMMER_ONE_COPY KOKKOS_FUNCTION void run_butterflies(Team team, StageShape stage, int butterflies,
                                                    int table, LineShare share,
                                                    MemoryLine<Real> line, unsigned duties) {
  bool const transposed = MayTranspose && (duties & is_transposed) != 0;
  bool const has_twiddles = stage.gap.value > 1;
  TablePointer const twiddles = TablePointer::in(team, table);
  auto* const cells = share.scratch<Complex<Real>>(team);
  EMMER_NO_UNROLL
  for (int b = share.first; b < butterflies; b += share.spread) {
    int const column = stage.rows.quotient(b);
    int const block = stage.gap.quotient(column);
    int const j = column - block * stage.gap.value;
    Complex<Real>* const cell = cells + ((b - column * stage.rows.value) * stage.row_pitch +
                                         block * stage.gap.value * Radix + j);
    Complex<Real> x[Radix];
    if ((duties & loads) != 0) {
      load_points(line, b, butterflies, x);
    } else {
      backend::ScratchPointer read(cell, stage.cell_step);
      EMMER_UNROLL
      for (auto& point : x) point = load_cell(read.next());
    }
    if (transposed && has_twiddles) twiddle_points(x, twiddles, j, stage.gap.value);
    butterfly(x);
    if (!transposed && has_twiddles) twiddle_points(x, twiddles, j, stage.gap.value);
    if ((duties & stores) != 0) {
      store_points(line, b, butterflies, (duties & stores_backwards) != 0, x);
    } else {
      backend::ScratchPointer written(cell, stage.cell_step);
      EMMER_UNROLL
      for (auto const& point : x) store_cell(written.next(), point);
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
