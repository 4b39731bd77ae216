// One program of files that were compiled for different instruction sets, and that share a Context
// and a snapshot.

#include "backend/mixed/work.hpp"
#include "support/sparse_checks.hpp"

namespace test {
namespace {

class MixedInstructionSets : public testing::Test {
 protected:
  void SetUp() override {
    if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "this CPU has one width of vectors";
    ASSERT_LT(narrow::vector_bytes(), wide::vector_bytes());
  }

  emmer::Context<Space> const context;
};

TEST_F(MixedInstructionSets, Sort) {
  for (auto* const sort : {narrow::sort, wide::sort, narrow::sort}) {
    std::vector<int> expected(100'000);
    std::ranges::generate(expected, std::minstd_rand(1));
    auto const keys = to_device(expected);
    sort(context, keys);
    std::ranges::sort(expected);
    EXPECT_EQ(to_host(keys), expected);
  }
}

TEST_F(MixedInstructionSets, Transform) {
  for (Index const length : {60, 256, 1000, 1009, 4096}) {
    for (auto* const transform : {narrow::transform, wide::transform, narrow::transform}) {
      Array<Kokkos::complex<float>> const data("data", length);
      data(1) = 1;
      transform(context, data);
      for (Index k = 0; k < length; ++k) {
        Exact const root = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / length);
        ASSERT_LT(std::abs(exact(data(k)) - root), 1e-5) << k << " of " << length;
      }
    }
  }
}

TEST_F(MixedInstructionSets, MultiplyEachOthersSnapshots) {
  RandomCsr<float> const source(banded(3000, 3000, {-9, -1, 0, 1, 9}, 50), 3000);
  std::vector<float> expected(3000);
  source.entries()([&](Index row, Index /*column*/, Exact value) {
    expected[row] += static_cast<float>(value.real());
  });
  auto const ones = to_device(std::vector<float>(3000, 1));
  for (auto const& [optimize, multiply] :
       {std::pair(&narrow::optimize, &wide::multiply), {&wide::optimize, &narrow::multiply}}) {
    Array<float> const y("y", 3000);
    multiply(context, optimize(source.on_device()), ones, y);
    for (Index row = 0; row < 3000; ++row) ASSERT_NEAR(y(row), expected[row], 1e-5) << row;
  }
}

}  // namespace
}  // namespace test
