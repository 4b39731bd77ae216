#pragma once

// Real signals that are transformed as half as many complex pairs. Element k of either spectrum
// depends on element k of the other and on its mirror image, element `pairs` - k.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/load_store.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// An element of the signal's spectrum times twice `scale`, from the pairs' spectrum and the root
/// of its position times `scale`. Between conjugations it also goes the other way.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> untangle(Complex<Real> own, Complex<Real> mirror,
                                                   Complex<Real> root, Real scale = 1) {
  Complex<Real> const sum = own + conjugate(mirror);
  Complex<Real> const turned = (own - conjugate(mirror)) * root;
  return {sum.re * scale + turned.im, sum.im * scale - turned.re};
}

/// The root of the mirror image's position.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> mirrored(Complex<Real> root) {
  return {-root.re, root.im};
}

/// The roots of the positions of a comb's legs, scaled, from one load.
template <class Real>
class LegRoots {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LegRoots(Pass<Real> const& pass, Pairing<Real> const& pairing,
                                       Comb const& comb)
      : turns_(pass.leg_roots),
        first_(pairing.roots(comb.legs != 0 ? comb.position(pass.columns) : 0) * pairing.scale) {}

  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> operator[](int r) const {
    return r == 0 ? first_ : first_ * turns_[r];
  }

 private:
  Complex<Real> const* turns_;
  Complex<Real> first_;
};

/// The cells of a comb's legs, if those from `first_parked` on were parked.
KOKKOS_FORCEINLINE_FUNCTION Cells parked_cells(Tiling const& tiling, Comb const& comb,
                                               LegSet legs) {
  return {tiling.cell({comb.transform, static_cast<int>(comb.element) - tiling.first_parked}),
          comb.gap.value * tiling.element_pitch, legs};
}

/// Parks these of the legs, and gives the cells of all legs' mirror images. Element 0 has none.
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION backend::ScratchPointer<Complex<Real>> park_for_mirrors(
    Team const& team, Tiling const& tiling, Comb const& comb, LegSet legs, Index pairs,
    Complex<Real> const (&x)[Legs]) {
  team.barrier();
  write_cells(team, parked_cells(tiling, comb, legs), x);
  team.barrier();
  return {team.template scratch<Complex<Real>>() +
              tiling.cell(
                  {comb.transform, static_cast<int>(pairs - comb.element) - tiling.first_parked}),
          -comb.gap.value * tiling.element_pitch};
}

/// Of an even number of pairs. It is its own mirror image.
template <class Real, class Team>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real>* middle_cell(Team const& team, Tiling const& tiling,
                                                       Comb const& comb, int pairs) {
  return team.template scratch<Complex<Real>>() +
         tiling.cell({comb.transform, pairs / 2 - tiling.first_parked});
}

/// Parks the legs of the upper half, and calls visit(r, is_in_set, mirror image, its cell) for
/// those of the lower half as for_legs would. The mirror image of element 0 is `last`.
template <class Team, class Real, int Legs, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_mirrors(Team const& team, Tiling const& tiling,
                                             Comb const& comb, int pairs, Complex<Real> last,
                                             Complex<Real> const (&x)[Legs], Visit const& visit) {
  LegSet const lower = comb.before({(pairs + 1) / 2});
  // Parking them all takes no tests.
  auto cells = park_for_mirrors(
      team, tiling, comb, tiling.turns > 1 ? comb.before({pairs}) & ~lower : comb.legs, pairs, x);
  Complex<Real> mirrors[2] = {last, last};
  Complex<Real>* addresses[2] = {};
  for_legs<Legs / 2>(lower, [&](int r, bool used) {
    addresses[r % 2] = cells.next();
    if (used && (r > 0 || comb.element > 0))
      mirrors[r % 2] = backend::load_as<AlignedComplex<Real>>(addresses[r % 2]);
    if (r % 2 == 0) return;
    visit(r - 1, (lower >> (r - 1) & 1U) != 0, mirrors[0], addresses[0]);
    visit(r, used, mirrors[1], addresses[1]);
  });
}

/// From the conjugate of the signal's spectrum to the conjugate of that of its pairs.
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void tangle(Team const& team, Pass<Real> const& pass,
                                        Tiling const& tiling, Comb const& comb,
                                        Complex<Real> (&x)[Legs]) {
  Entry<Real> const& entry = pass.entry;
  LegRoots<Real> const roots(pass, entry.tangle, comb);
  LegSet const legs = comb.before(pass.in.re.end);
  bool const has_element_0 = legs != 0 && comb.position(pass.columns) == 0;
  auto mirrors =
      comb.walk(pass.in.data + comb.offsets.in +
                    (entry.tangle.pairs - 2 * Index{comb.offsets.column}) * entry.position_step,
                -pass.in.step);
  if (tiling.tangles_in_scratch) {
    Complex<Real> const last{has_element_0 ? *mirrors.next() : 0, 0};
    prepare_legs(pass, comb, x);
    // Each leg of the lower half also does the work of its mirror image, and leaves that in
    // scratch.
    auto const pairs = static_cast<int>(entry.tangle.pairs);
    for_mirrors(team, tiling, comb, pairs, last, x,
                [&](int r, bool exists, Complex<Real> mirror, Complex<Real>* cell) {
                  Complex<Real> const other = untangle(mirror, x[r], mirrored(roots[r]));
                  if (exists) x[r] = untangle(x[r], mirror, roots[r]);
                  if (exists && (r > 0 || !has_element_0))
                    backend::store_as<AlignedComplex<Real>>(cell, other);
                });
    if (has_element_0 && pairs % 2 == 0) {
      Complex<Real>* const middle = middle_cell<Real>(team, tiling, comb, pairs);
      *middle = conjugate(*middle) * Real(2);
    }
    team.barrier();
    parked_cells(tiling, comb, legs & ~comb.before({(pairs + 1) / 2}))
        .for_each<Legs>(team.template scratch<Complex<Real>>(),
                        [&](int r, Complex<Real> const* cell) {
                          x[r] = backend::load_as<AlignedComplex<Real>>(cell);
                        });
  } else {
    prepare_legs(pass, comb, x);
    for_legs<Legs>(legs, [&](int r, bool exists) {
      Real const* const mirror = mirrors.next();
      if (exists)
        x[r] = untangle(x[r], {mirror[0], r == 0 && has_element_0 ? 0 : -mirror[1]}, roots[r]);
    });
  }
}

/// Writes the signal's spectrum. Each leg in the lower half gives an element and its mirror image.
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void write_untangled(Team const& team, Pass<Real> const& pass,
                                                 Tiling const& tiling, Comb const& comb,
                                                 Complex<Real> const (&x)[Legs]) {
  auto const pairs = static_cast<int>(pass.exit.untangle.pairs);
  LegRoots<Real> const roots(pass, pass.exit.untangle, comb);
  Real const scale = pass.exit.untangle.scale;
  Real* const out = pass.out.data + comb.offsets.out;
  auto rising = comb.walk(out, pass.out.step);
  auto falling = comb.walk(out + pairs * pass.out.step, -pass.out.step);
  for_mirrors(team, tiling, comb, pairs, x[0], x,
              [&](int r, bool exists, Complex<Real> mirror, Complex<Real>* /*cell*/) {
                Real* const low = rising.next();
                Real* const high = falling.next();
                Complex<Real> const own = untangle(x[r], mirror, roots[r], scale);
                Complex<Real> const other = untangle(mirror, x[r], mirrored(roots[r]), scale);
                if (exists) write_whole(low, own);
                if (exists) write_whole(high, other);
              });
  if (comb.legs != 0 && comb.element == 0 && pairs % 2 == 0) {
    Complex<Real> const middle = *middle_cell<Real>(team, tiling, comb, pairs);
    write_whole(out + pairs / 2 * pass.out.step, conjugate(middle) * (2 * scale));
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
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void filter_pairs(Team const& team, Filter<Real> const& filter,
                                              Tiling const& tiling, Comb const& comb,
                                              Complex<Real> (&x)[Legs]) {
  AlignedComplex<Real> const* const spectrum = filter.spectrum + comb.offsets.filter;
  auto cells = park_for_mirrors(team, tiling, comb, comb.legs, filter.pairs, x);
  Complex<Real> const first = x[0];
  for_entries<Legs, Real>(comb.legs, comb.walk(spectrum, filter.step),
                          [&](int r, Complex<Real> factor) { x[r] = x[r] * factor; });
  for_entries<Legs, Real>(
      comb.legs, comb.walk(spectrum + filter.pairs * filter.step, filter.step),
      [&](int r, Complex<Real> factor) {
        Complex<Real> const* const cell = cells.next();
        if ((comb.legs >> r & 1U) == 0) return;
        Complex<Real> const mirror =
            r == 0 && comb.element == 0 ? first : backend::load_as<AlignedComplex<Real>>(cell);
        x[r] = conjugate(x[r] + conjugate(mirror) * factor);
      });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
