#pragma once

#include <emmer/emmer.hpp>

#include "support/arrays.hpp"

namespace test {

/// work.cpp is compiled once for each instruction set, into a namespace of its own.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define EMMER_DECLARE_WORK(name)                                                                   \
  namespace name {                                                                                 \
  int vector_bytes();                                                                              \
  emmer::OptimizedMatrix<float, Memory> optimize(emmer::CsrMatrix<float, Memory> const& matrix);   \
  void multiply(emmer::Context<Space> const& context,                                              \
                emmer::OptimizedMatrix<float, Memory> const& matrix, Array<float> const& x,        \
                Array<float> const& y);                                                            \
  void sort(emmer::Context<Space> const& context, Array<int> const& keys);                         \
  void transform(emmer::Context<Space> const& context, Array<Kokkos::complex<float>> const& data); \
  }

EMMER_DECLARE_WORK(narrow)
EMMER_DECLARE_WORK(wide)

}  // namespace test
