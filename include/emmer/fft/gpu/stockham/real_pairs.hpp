#pragma once

// The Stockham kernel's pre- and post-processing of real signals, which math/real_spectrum.hpp
// explains.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/ends.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/math/real_spectrum.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The roots of the positions of a thread's registers, scaled, from one load.
template <class Real>
class RegisterRoots {
 public:
  KOKKOS_FORCEINLINE_FUNCTION RegisterRoots(StockhamPass<Real> const& pass,
                                            RealPairs<Real> const& real_pairs,
                                            StridedElements const& held)
      : turns_(pass.register_roots),
        first_(real_pairs.roots(held.registers != 0 ? held.position(pass.columns) : 0) *
               real_pairs.scale) {}

  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> operator[](int r) const {
    return r == 0 ? first_ : first_ * turns_[r];
  }

 private:
  Complex<Real> const* turns_;
  Complex<Real> first_;
};

/// The cells of a thread's registers, if those from `first_staged` on were staged.
KOKKOS_FORCEINLINE_FUNCTION Cells staged_cells(Tiling const& tiling, StridedElements const& held,
                                               RegisterMask registers) {
  return {tiling.cell({held.transform, static_cast<int>(held.element) - tiling.first_staged}),
          held.gap.value * tiling.element_pitch, registers};
}

/// Stages these of the registers, and gives the cells of all registers' mirror images. Element 0
/// has none.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION backend::ScratchPointer<Complex<Real>> stage_for_mirrors(
    Team const& team, Tiling const& tiling, StridedElements const& held, RegisterMask registers,
    Index pairs, Complex<Real> const (&x)[Registers]) {
  team.barrier();
  write_cells(team, staged_cells(tiling, held, registers), x);
  team.barrier();
  return {team.template scratch<Complex<Real>>() +
              tiling.cell(
                  {held.transform, static_cast<int>(pairs - held.element) - tiling.first_staged}),
          -held.gap.value * tiling.element_pitch};
}

/// Of an even number of pairs. It is its own mirror image.
template <class Real, class Team>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real>* middle_cell(Team const& team, Tiling const& tiling,
                                                       StridedElements const& held, int pairs) {
  return team.template scratch<Complex<Real>>() +
         tiling.cell({held.transform, pairs / 2 - tiling.first_staged});
}

/// Stages the registers of the upper half, and calls visit(r, is_in_set, mirror image, its cell)
/// for those of the lower half as for_registers would. The mirror image of element 0 is `last`.
template <class Team, class Real, int Registers, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_mirrors(Team const& team, Tiling const& tiling,
                                             StridedElements const& held, int pairs,
                                             Complex<Real> last,
                                             Complex<Real> const (&x)[Registers],
                                             Visit const& visit) {
  RegisterMask const lower = held.before({(pairs + 1) / 2});
  // Staging them all takes no tests.
  auto cells = stage_for_mirrors(team, tiling, held,
                                 tiling.turns > 1 ? held.before({pairs}) & ~lower : held.registers,
                                 pairs, x);
  Complex<Real> mirrors[2] = {last, last};
  Complex<Real>* addresses[2] = {};
  for_registers<Registers / 2>(lower, [&](int r, bool used) {
    addresses[r % 2] = cells.next();
    if (used && (r > 0 || held.element > 0))
      mirrors[r % 2] = backend::load_as<AlignedComplex<Real>>(addresses[r % 2]);
    if (r % 2 == 0) return;
    visit(r - 1, (lower >> (r - 1) & 1U) != 0, mirrors[0], addresses[0]);
    visit(r, used, mirrors[1], addresses[1]);
  });
}

/// From the conjugate of the signal's spectrum to the conjugate of that of its pairs.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void preprocess(Team const& team, StockhamPass<Real> const& pass,
                                            Tiling const& tiling, StridedElements const& held,
                                            Complex<Real> (&x)[Registers]) {
  Prologue<Real> const& prologue = pass.prologue;
  RegisterRoots<Real> const roots(pass, prologue.preprocess, held);
  RegisterMask const registers = held.before(pass.in.re.end);
  bool const has_element_0 = registers != 0 && held.position(pass.columns) == 0;
  auto mirrors = held.walk(
      pass.in.data + held.offsets.in +
          (prologue.preprocess.pairs - 2 * Index{held.offsets.column}) * prologue.position_step,
      -pass.in.step);
  if (tiling.preprocesses_in_scratch) {
    Complex<Real> const last{has_element_0 ? *mirrors.next() : 0, 0};
    apply_prologue(pass, held, x);
    // Each register of the lower half also does the work of its mirror image, and leaves that in
    // scratch.
    auto const pairs = static_cast<int>(prologue.preprocess.pairs);
    for_mirrors(team, tiling, held, pairs, last, x,
                [&](int r, bool exists, Complex<Real> mirror, Complex<Real>* cell) {
                  Complex<Real> const other = postprocess(mirror, x[r], mirrored(roots[r]));
                  if (exists) x[r] = postprocess(x[r], mirror, roots[r]);
                  if (exists && (r > 0 || !has_element_0))
                    backend::store_as<AlignedComplex<Real>>(cell, other);
                });
    if (has_element_0 && pairs % 2 == 0) {
      Complex<Real>* const middle = middle_cell<Real>(team, tiling, held, pairs);
      *middle = conjugate(*middle) * Real(2);
    }
    team.barrier();
    staged_cells(tiling, held, registers & ~held.before({(pairs + 1) / 2}))
        .for_each<Registers>(team.template scratch<Complex<Real>>(),
                             [&](int r, Complex<Real> const* cell) {
                               x[r] = backend::load_as<AlignedComplex<Real>>(cell);
                             });
  } else {
    apply_prologue(pass, held, x);
    for_registers<Registers>(registers, [&](int r, bool exists) {
      Real const* const mirror = mirrors.next();
      if (exists)
        x[r] = postprocess(x[r], {mirror[0], r == 0 && has_element_0 ? 0 : -mirror[1]}, roots[r]);
    });
  }
}

/// Writes the signal's spectrum. Each register in the lower half gives an element and its mirror
/// image.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void write_postprocessed(Team const& team,
                                                     StockhamPass<Real> const& pass,
                                                     Tiling const& tiling,
                                                     StridedElements const& held,
                                                     Complex<Real> const (&x)[Registers]) {
  auto const pairs = static_cast<int>(pass.epilogue.postprocess.pairs);
  RegisterRoots<Real> const roots(pass, pass.epilogue.postprocess, held);
  Real const scale = pass.epilogue.postprocess.scale;
  Line<Real> const out = pass.out.moved(held.offsets.out);
  Positions const lower = held.positions();
  auto rising = out.walk(lower);
  auto falling = out.walk({pairs - lower.first, -lower.gap});
  for_mirrors(team, tiling, held, pairs, x[0], x,
              [&](int r, bool exists, Complex<Real> mirror, Complex<Real>* /*cell*/) {
                Real* const low = rising.next();
                Real* const high = falling.next();
                Complex<Real> const own = postprocess(x[r], mirror, roots[r], scale);
                Complex<Real> const other = postprocess(mirror, x[r], mirrored(roots[r]), scale);
                if (exists) out.store(low, own);
                if (exists) out.store(high, other);
              });
  if (held.registers != 0 && held.element == 0 && pairs % 2 == 0) {
    Complex<Real> const middle = *middle_cell<Real>(team, tiling, held, pairs);
    out.write_one(pairs / 2, conjugate(middle) * (2 * scale));
  }
}

/// What the conjugate of an element's mirror image is multiplied by, from the spectrum of a
/// filter's pairs. It mends the product of the odd samples, to which a plain product of pairs gives
/// the factor -1 for a delay of one pair. That delay is the root's square.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> mirror_factor(Complex<Real> own, Complex<Real> mirror,
                                                        Complex<Real> root) {
  return (own - conjugate(mirror)) * root * (root.re / 2);
}

/// Applies a Filter of pairs, and conjugates the result.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void filter_pairs(Team const& team, Filter<Real> const& filter,
                                              Tiling const& tiling, StridedElements const& held,
                                              Complex<Real> (&x)[Registers]) {
  AlignedComplex<Real> const* const spectrum = filter.spectrum + held.offsets.filter;
  auto cells = stage_for_mirrors(team, tiling, held, held.registers, filter.pairs, x);
  Complex<Real> const first = x[0];
  for_entries<Registers, Real>(held.registers, held.walk(spectrum, filter.step),
                               [&](int r, Complex<Real> factor) { x[r] = x[r] * factor; });
  for_entries<Registers, Real>(
      held.registers, held.walk(spectrum + filter.pairs * filter.step, filter.step),
      [&](int r, Complex<Real> factor) {
        Complex<Real> const* const cell = cells.next();
        if ((held.registers >> r & 1U) == 0) return;
        Complex<Real> const mirror =
            r == 0 && held.element == 0 ? first : backend::load_as<AlignedComplex<Real>>(cell);
        x[r] = conjugate(x[r] + conjugate(mirror) * factor);
      });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
