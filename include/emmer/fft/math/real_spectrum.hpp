#pragma once

// Real signals that are transformed as half as many complex pairs. Element k of either spectrum
// depends on element k of the other and on its mirror image, element `pairs` - k.

#include <Kokkos_Core.hpp>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/complex.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// An element of the signal's spectrum times twice `scale`, from the pairs' spectrum and the root
/// of its position times `scale`. Between conjugations it also goes the other way.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> postprocess(Complex<Real> own, Complex<Real> mirror,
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

}  // namespace emmer::detail::inline EMMER_ISA::fourier
