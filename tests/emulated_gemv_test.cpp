// The GPU's dense kernels on the host: with NVIDIA's and AMD's waves, and on the portable team.

#include "support/dense_checks.hpp"
#include "support/emulated_gpu.hpp"

namespace test {
namespace {

template <class Gpu>
class EmulatedGemv : public testing::Test {
 protected:
  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64, PortableGpu>;
TYPED_TEST_SUITE(EmulatedGemv, Gpus, );

TYPED_TEST(EmulatedGemv, MultipliesDenseMatrices) {
  for (auto const& [rows, cols] : {std::pair(1, 1), {133, 70}, {6, 3001}, {17'000, 3}}) {
    for (Index const start : {0, 1})
      check_gemv<float>(this->context, {.rows = rows, .cols = cols, .padding = 3, .start = start});
  }
  this->context.template settings<emmer::GemvSettings>() = {.unroll = 2, .tile = 32};
  check_gemv<float>(this->context, {.rows = 133, .cols = 300, .padding = 3});
}

}  // namespace
}  // namespace test
