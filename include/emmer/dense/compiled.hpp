#pragma once

// What emmer::compiled_gemv holds. Its sources in src/dense/ define what this declares.

#include "emmer/dense/dispatch.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types.
#define EMMER_GEMV_INSTANCES(linkage, Scalar)                                                     \
  linkage template void multiply(DefaultContext&, GemvSettings const&, Matrix<Scalar> const&,     \
                                 Operands<Scalar> const&);                                        \
  linkage template void multiply(DefaultContext&, GemvSettings const&, Matrix<Scalar> const&,     \
                                 VectorSet<Scalar> const&);                                       \
  linkage template void multiply(DefaultContext&, Matrix<Scalar> const&, Operands<Scalar> const&, \
                                 BatchStrides const&)
// NOLINTEND(bugprone-macro-parentheses)

namespace emmer::detail::inline EMMER_ISA::dense {

#ifdef EMMER_COMPILED_GEMV
EMMER_GEMV_INSTANCES(extern, float);
EMMER_GEMV_INSTANCES(extern, double);
EMMER_GEMV_INSTANCES(extern, Complex<float>);
EMMER_GEMV_INSTANCES(extern, Complex<double>);
#endif

}  // namespace emmer::detail::inline EMMER_ISA::dense
