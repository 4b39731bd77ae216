#pragma once

// The two ends of a pass: which elements it reads and writes, and what it does to them there.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Registers outside the windows keep their values.
template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void read_registers(Operand<Real const> const& in,
                                                StridedElements const& held,
                                                Complex<Real> (&x)[Registers]) {
  auto const line = in.moved(held.offsets.in);
  if (in.whole)
    return line.template read_whole<Registers>(held.positions(), x, held.before(in.re.end));
  line.template read_parts<Registers>(held.positions(), x, held.before(in.re.end),
                                      held.before(in.im.end));
}

template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void write_registers(Operand<Real> const& out,
                                                 StridedElements const& held,
                                                 Complex<Real> const (&x)[Registers]) {
  auto const line = out.moved(held.offsets.out);
  RegisterMask const with_re = held.within(out.re);
  if (out.whole) return line.template write_whole<Registers>(held.positions(), x, with_re);
  line.template write_parts<Registers>(held.positions(), x, with_re, held.within(out.im));
}

/// Multiplies the registers before `end` by the chirp at their positions, or by its conjugate.
template <bool Conjugate, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void apply_chirp(AlignedComplex<Real> const* chirp, int columns,
                                             Bound const& end, StridedElements const& held,
                                             Complex<Real> (&x)[Registers]) {
  // The padding is as long as the signal, so the later half of the registers has nothing else.
  for_entries<Registers / 2, Real>(
      held.before(end), held.walk(chirp + held.offsets.column, columns),
      [&](int r, Complex<Real> factor) { x[r] = x[r] * (Conjugate ? conjugate(factor) : factor); });
}

/// The first two steps of the Prologue.
template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void apply_prologue(StockhamPass<Real> const& pass,
                                                StridedElements const& held,
                                                Complex<Real> (&x)[Registers]) {
  if (!pass.prologue.conjugate) return;
  conjugate_registers(x);
  if (pass.prologue.first_weight != 0 && held.position(pass.columns) == 0) {
    x[0] = {x[0].re * pass.prologue.first_weight, 0};
  }
}

/// The Epilogue, but for its last step.
template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void apply_epilogue(StockhamPass<Real> const& pass,
                                                StridedElements const& held,
                                                Complex<Real> (&x)[Registers]) {
  Epilogue<Real> const& epilogue = pass.epilogue;
  if (epilogue.chirp != nullptr)
    apply_chirp<true>(epilogue.chirp, pass.columns, pass.out.re.end, held, x);
  Scaling<Real>{epilogue.scale, epilogue.conjugate}.apply(x, held.registers);
}

/// The twiddles between passes. A register's is that of the thread's first register, times one that
/// the transform's threads share, which spares most of the scattered loads.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void continue_transform(Team const& team,
                                                    StockhamPass<Real> const& pass,
                                                    StridedElements const& held, Cells shared,
                                                    Complex<Real> (&x)[Registers]) {
  auto* const scratch = team.template scratch<Complex<Real>>();
  Index const unit = Index{held.offsets.column} * pass.twiddle_unit;
  Complex<Real> own{};
  if (held.registers != 0) own = pass.twiddles(unit * held.element);
  EMMER_NO_UNROLL
  for (unsigned r = held.element; r < Registers && held.registers >> r != 0; r += held.gap.value) {
    backend::store_as<AlignedComplex<Real>>(scratch + shared.first + r * shared.pitch,
                                            pass.twiddles(unit * (r * held.gap.value)));
  }
  team.barrier();
  shared.for_each<Registers>(scratch, [&](int r, Complex<Real> const* cell) {
    x[r] = x[r] * (r == 0 ? own : own * backend::load_as<AlignedComplex<Real>>(cell));
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
