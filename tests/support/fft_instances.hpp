#pragma once

// The FFT's kernels take long to compile, so the tests link to one copy of them.

#include <emmer/fft.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a type.
#define EMMER_FFT_INSTANCES(linkage, Real)                                                       \
  linkage template void run(Context<EMMER_SPACE>&, Request<Complex<Real>, Complex<Real>> const&, \
                            bool);                                                               \
  linkage template void run(Context<EMMER_SPACE>&, Request<Real, Complex<Real>>);                \
  linkage template void run(Context<EMMER_SPACE>&, Request<Complex<Real>, Real>);                \
  linkage template void run(Context<EMMER_SPACE>&, Convolutions<Real> const&);                   \
  linkage template void run(Context<EMMER_SPACE>&, Convolutions<Complex<Real>> const&)
// NOLINTEND(bugprone-macro-parentheses)

namespace emmer::detail::inline EMMER_ISA::fourier {

EMMER_FFT_INSTANCES(extern, float);
EMMER_FFT_INSTANCES(extern, double);

}  // namespace emmer::detail::inline EMMER_ISA::fourier
