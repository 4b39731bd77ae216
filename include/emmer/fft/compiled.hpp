#pragma once

// What emmer::compiled_fft holds. Its sources in src/fft/ define what this declares.

#include "emmer/fft/dispatch.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types.
#define EMMER_FFT_INSTANCES(linkage, Real)                                                  \
  linkage template void run(DefaultContext&, Request<Complex<Real>, Complex<Real>> const&); \
  linkage template void run(DefaultContext&, Request<Real, Complex<Real>> const&);          \
  linkage template void run(DefaultContext&, Request<Complex<Real>, Real> const&);          \
  linkage template void run(DefaultContext&, CosineRequest<Real> const&);                   \
  linkage template void run(DefaultContext&, CosineRequest<Complex<Real>> const&);          \
  linkage template void run(DefaultContext&, DefaultMultiply<Real> const&);                 \
  linkage template void run(DefaultContext&, DefaultMultiply<Complex<Real>> const&);        \
  linkage template void run(DefaultContext&, Convolutions<Real> const&);                    \
  linkage template void run(DefaultContext&, Convolutions<Complex<Real>> const&)
// NOLINTEND(bugprone-macro-parentheses)

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Scalar>
using DefaultMultiply = MultiplyRequest<Kokkos::DefaultExecutionSpace, Scalar>;

#ifdef EMMER_COMPILED_FFT
EMMER_FFT_INSTANCES(extern, float);
EMMER_FFT_INSTANCES(extern, double);
#endif

}  // namespace emmer::detail::inline EMMER_ISA::fourier
