#pragma once

// Between memory and the legs of a pass's first or last stage.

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

/// Legs outside the windows keep their values.
template <class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void read_legs(Port<Real const> const& in, Comb const& comb,
                                           Complex<Real> (&x)[Legs]) {
  auto addresses = comb.walk(in.data + comb.offsets.in, in.step);
  if (in.whole) {
    LegSet const legs = comb.before(in.re.end);
    EMMER_UNROLL
    for (int r = 0; r < Legs; ++r) {
      Real const* const address = addresses.next();
      if ((legs >> r & 1U) != 0) x[r] = read_whole(address);
    }
  } else {
    LegSet const with_im = comb.before(in.im.end);
    for_legs<Legs>(comb.before(in.re.end), [&](int r, bool exists) {
      Real const* const address = addresses.next();
      if (exists) x[r].re = address[0];
      if ((with_im >> r & 1U) != 0) x[r].im = address[in.im_offset];
    });
  }
}

template <class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void write_legs(Port<Real> const& out, Comb const& comb,
                                            Complex<Real> const (&x)[Legs]) {
  auto addresses = comb.walk(out.data + comb.offsets.out, out.step);
  LegSet const with_re = comb.within(out.re);
  if (out.whole) {
    for_legs<Legs>(with_re, [&](int r, bool exists) {
      Real* const address = addresses.next();
      if (exists) write_whole(address, x[r]);
    });
  } else {
    LegSet const with_im = comb.within(out.im);
    for_legs<Legs>(with_re | with_im, [&](int r, bool /*exists*/) {
      Real* const address = addresses.next();
      if ((with_re >> r & 1U) != 0) address[0] = x[r].re;
      if ((with_im >> r & 1U) != 0) address[out.im_offset] = x[r].im;
    });
  }
}

/// Multiplies the legs before `end` by the chirp at their positions, or by its conjugate.
template <bool Conjugate, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void apply_chirp(AlignedComplex<Real> const* chirp, int columns,
                                             Bound const& end, Comb const& comb,
                                             Complex<Real> (&x)[Legs]) {
  // The padding is as long as the signal, so the later half of the legs has nothing else.
  for_entries<Legs / 2, Real>(
      comb.before(end), comb.walk(chirp + comb.offsets.column, columns),
      [&](int r, Complex<Real> factor) { x[r] = x[r] * (Conjugate ? conjugate(factor) : factor); });
}

/// The first two steps of the Entry.
template <class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void prepare_legs(Pass<Real> const& pass, Comb const& comb,
                                              Complex<Real> (&x)[Legs]) {
  if (!pass.entry.conjugate) return;
  EMMER_UNROLL
  for (int r = 0; r < Legs; ++r) x[r].im = -x[r].im;
  if (pass.entry.first_weight != 0 && comb.position(pass.columns) == 0) {
    x[0] = {x[0].re * pass.entry.first_weight, 0};
  }
}

/// The Exit, but for its last step.
template <class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void finish_legs(Pass<Real> const& pass, Comb const& comb,
                                             Complex<Real> (&x)[Legs]) {
  Exit<Real> const& exit = pass.exit;
  if (exit.chirp != nullptr) apply_chirp<true>(exit.chirp, pass.columns, pass.out.re.end, comb, x);
  if (exit.scale == 1 && !exit.conjugate) return;
  Real const im_scale = exit.conjugate ? -exit.scale : exit.scale;
  for_legs<Legs>(comb.legs,
                 [&](int r, bool /*used*/) { x[r] = {x[r].re * exit.scale, x[r].im * im_scale}; });
}

/// The twiddles between passes. A leg's is that of the thread's first leg, times one that the
/// transform's threads share, which spares most of the scattered loads.
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void continue_transform(Team const& team, Pass<Real> const& pass,
                                                    Comb const& comb, Cells shared,
                                                    Complex<Real> (&x)[Legs]) {
  auto* const scratch = team.template scratch<Complex<Real>>();
  Index const unit = Index{comb.offsets.column} * pass.twiddle_unit;
  Complex<Real> own{};
  if (comb.legs != 0) own = pass.twiddles(unit * comb.element);
  EMMER_NO_UNROLL
  for (unsigned r = comb.element; r < Legs && comb.legs >> r != 0; r += comb.gap.value) {
    backend::store_as<AlignedComplex<Real>>(scratch + shared.first + r * shared.pitch,
                                            pass.twiddles(unit * (r * comb.gap.value)));
  }
  team.barrier();
  shared.for_each<Legs>(scratch, [&](int r, Complex<Real> const* cell) {
    x[r] = x[r] * (r == 0 ? own : own * backend::load_as<AlignedComplex<Real>>(cell));
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
