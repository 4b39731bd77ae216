#pragma once

// Between memory and the registers of a pass's first or last stage.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> read_whole(Real const* address) {
  return backend::load_as<AlignedComplex<Real>>(reinterpret_cast<Complex<Real> const*>(address));
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void write_whole(Real* address, Complex<Real> value) {
  backend::store_as<AlignedComplex<Real>>(reinterpret_cast<Complex<Real>*>(address), value);
}

/// Registers outside the windows keep their values.
template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void read_registers(Operand<Real const> const& in,
                                                StridedElements const& held,
                                                Complex<Real> (&x)[Registers]) {
  auto addresses = held.walk(in.data + held.offsets.in, in.step);
  if (in.whole) {
    RegisterMask const registers = held.before(in.re.end);
    EMMER_UNROLL
    for (int r = 0; r < Registers; ++r) {
      Real const* const address = addresses.next();
      if ((registers >> r & 1U) != 0) x[r] = read_whole(address);
    }
  } else {
    RegisterMask const with_im = held.before(in.im.end);
    for_registers<Registers>(held.before(in.re.end), [&](int r, bool exists) {
      Real const* const address = addresses.next();
      if (exists) x[r].re = address[0];
      if ((with_im >> r & 1U) != 0) x[r].im = address[in.im_offset];
    });
  }
}

template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void write_registers(Operand<Real> const& out,
                                                 StridedElements const& held,
                                                 Complex<Real> const (&x)[Registers]) {
  auto addresses = held.walk(out.data + held.offsets.out, out.step);
  RegisterMask const with_re = held.within(out.re);
  if (out.whole) {
    for_registers<Registers>(with_re, [&](int r, bool exists) {
      Real* const address = addresses.next();
      if (exists) write_whole(address, x[r]);
    });
  } else {
    RegisterMask const with_im = held.within(out.im);
    for_registers<Registers>(with_re | with_im, [&](int r, bool /*exists*/) {
      Real* const address = addresses.next();
      if ((with_re >> r & 1U) != 0) address[0] = x[r].re;
      if ((with_im >> r & 1U) != 0) address[out.im_offset] = x[r].im;
    });
  }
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
  EMMER_UNROLL
  for (int r = 0; r < Registers; ++r) x[r].im = -x[r].im;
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
  if (epilogue.scale == 1 && !epilogue.conjugate) return;
  Real const im_scale = epilogue.conjugate ? -epilogue.scale : epilogue.scale;
  for_registers<Registers>(held.registers, [&](int r, bool /*used*/) {
    x[r] = {x[r].re * epilogue.scale, x[r].im * im_scale};
  });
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
