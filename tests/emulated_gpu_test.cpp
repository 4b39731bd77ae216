// The GPU kernels, run on the host: with NVIDIA's and AMD's wave widths, and on the portable team.

#include "support/emulated_gpu.hpp"

#include "support/product_checks.hpp"

namespace test {
namespace {

template <class Gpu>
class Emulated : public testing::Test {
 protected:
  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64, PortableGpu>;
TYPED_TEST_SUITE(Emulated, Gpus, );

TYPED_TEST(Emulated, MultipliesSparseMatrices) {
  auto lengths = row_lengths(300, 2);
  lengths[1] = lengths[299] = 1500;
  check_both_formats<float>(this->context, RandomCsr<float>(lengths, 100));
  for (Index const mean : {20, 600})
    check_both_formats<float>(this->context, RandomCsr<float>(row_lengths(37, mean), 100),
                              {.stride = 2});
}

TYPED_TEST(Emulated, MultipliesDenseMatrices) {
  for (auto const& [rows, cols] : {std::pair(1, 1), {133, 70}, {6, 3001}, {17'000, 3}}) {
    for (Index const start : {0, 1})
      check_gemv<float>(this->context, {.rows = rows, .cols = cols, .padding = 3, .start = start});
  }
  this->context.template settings<emmer::GemvSettings>() = {.unroll = 2, .tile = 32};
  check_gemv<float>(this->context, {.rows = 133, .cols = 300, .padding = 3});
}

}  // namespace
}  // namespace test
