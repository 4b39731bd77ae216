// A quick part of the transforms and products, in one precision. vector_sort_test has the sorts.

#include "support/dense_checks.hpp"
#include "support/fft_checks.hpp"
#include "support/sparse_checks.hpp"

namespace test {
namespace {

class VectorKernels : public testing::Test {
 protected:
  emmer::Context<Space> context;
};

TEST_F(VectorKernels, Transform) {
  for (Index const length : {8, 64, 105, 1009, 4096}) {
    FftCase(Kind::fft, {9, length}).check<float>(context);
    FftCase(Kind::irfft, {9, length}).check<float>(context, {Layout::left});
  }
}

TEST_F(VectorKernels, MultiplySparseMatrices) {
  for (Index const mean : {3, 60}) {
    RandomCsr<double> const source(row_lengths(300, mean), 500);
    check_matrix<double>(context, source.on_device(), source);
    check_matrix<double>(context, emmer::to_sliced_ell(context, source.on_device()), source);
  }
}

TEST_F(VectorKernels, MultiplyDenseMatrices) {
  for (auto const& [rows, cols] : {std::pair(5, 3), {133, 70}})
    check_gemv<float>(context, {.rows = rows, .cols = cols, .padding = 1});
}

}  // namespace
}  // namespace test
