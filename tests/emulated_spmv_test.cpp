// The GPU's sparse kernels on the host: with NVIDIA's and AMD's waves, and on the portable team.

#include "support/emulated_gpu.hpp"
#include "support/sparse_checks.hpp"

namespace test {
namespace {

template <class Gpu>
class EmulatedSpmv : public testing::Test {
 protected:
  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64, PortableGpu>;
TYPED_TEST_SUITE(EmulatedSpmv, Gpus, );

TYPED_TEST(EmulatedSpmv, MultipliesSparseMatrices) {
  auto lengths = row_lengths(300, 2);
  lengths[1] = lengths[299] = 1500;
  check_both_formats<float>(this->context, RandomCsr<float>(lengths, 100));
  for (Index const mean : {20, 600})
    check_both_formats<float>(this->context, RandomCsr<float>(row_lengths(37, mean), 100),
                              {.stride = 2});
}

}  // namespace
}  // namespace test
