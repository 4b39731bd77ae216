#include "backend/mixed/work.hpp"

#ifndef EMMER_WORK
#define EMMER_WORK narrow
#endif

namespace test::EMMER_WORK {

int vector_bytes() {
  return emmer::detail::simd::vector_bytes;
}

emmer::OptimizedMatrix<float, Memory> optimize(emmer::CsrMatrix<float, Memory> const& matrix) {
  return emmer::optimize(Space{}, matrix);
}

void multiply(emmer::Context<Space> const& context,
              emmer::OptimizedMatrix<float, Memory> const& matrix, Array<float> const& x,
              Array<float> const& y) {
  emmer::spmv(context, 1, matrix, x, 0, y);
}

void sort(emmer::Context<Space> const& context, Array<int> const& keys) {
  emmer::sort(context, keys);
}

void transform(emmer::Context<Space> const& context, Array<Kokkos::complex<float>> const& data) {
  emmer::fft(context, data, data);
}

}  // namespace test::EMMER_WORK
