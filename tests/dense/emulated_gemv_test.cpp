// The GPU's dense kernels on the host: with NVIDIA's and AMD's waves.

#include "support/dense_checks.hpp"
#include "support/emulated_gpu.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

template <class Gpu>
class EmulatedGemv : public testing::Test {
 protected:
  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64>;
TYPED_TEST_SUITE(EmulatedGemv, Gpus, );

TYPED_TEST(EmulatedGemv, MultipliesDenseMatrices) {
  expect_kernels(
      {"dense::gemv_rows", "dense::gemv_columns", "dense::gemv_rows_tiled",
       "dense::gemv_columns_tiled"},
      [&] {
        for (auto const& [rows, cols] : {std::pair(1, 1), {133, 70}, {6, 3001}, {17'000, 3}}) {
          for (Index const start : {0, 1})
            check_gemv<float>(this->context,
                              {.rows = rows, .cols = cols, .padding = 3, .start = start});
        }
        this->context.template settings<emmer::GemvSettings>() =
            emmer::GemvSettings{.unroll = 2, .tile = 32};
        check_gemv<float>(this->context, {.rows = 133, .cols = 300, .padding = 3});
        for (int const percent : {1, 400}) {
          this->context.template settings<emmer::GemvSettings>() =
              emmer::GemvSettings{.gpu_fill_percent = percent};
          check_gemv<float>(this->context, {.rows = 8, .cols = 3000});
        }
      });
}

TYPED_TEST(EmulatedGemv, MultipliesSeveralVectors) {
  expect_kernels({"dense::gemv_vectors", "dense::add_vector_splits"}, [&] {
    check_gemv<float>(this->context, {133, 7}, {3, true});
    check_gemv<float>(this->context, {.rows = 5, .cols = 2500, .padding = 1}, {9, false});
  });
}

TYPED_TEST(EmulatedGemv, StagesSmallMatricesAtAnyAlignment) {
  expect_kernels({"dense::gemv_staged"}, [&] {
    std::vector<BatchCase> const cases{{1, 1, 1},   {300, 4, 4}, {170, 7, 3},
                                       {7, 33, 33}, {3, 16, 64}, {2, 97, 97}};
    for (BatchCase given : cases) {
      check_batch<float>(this->context, given);
      given.start = 3;
      given.padding = 1;
      given.vectors_differ = true;
      check_batch<float>(this->context, given);
    }
  });
}

TYPED_TEST(EmulatedGemv, SharesLargeMatricesOfABatchAmongTeams) {
  expect_kernels({"dense::gemv_rows", "dense::gemv_columns"}, [&] {
    check_batch<float>(this->context, {2, 4, 4500});
    check_batch<float>(this->context, {3, 101, 103});
    check_batch<float>(this->context,
                       {.count = 2, .rows = 40, .cols = 516, .vectors = {.start = 1}});
  });
}

TYPED_TEST(EmulatedGemv, ReadsScatteredMatricesOfABatchInPlace) {
  expect_kernels({"dense::gemv_interleaved"}, [&] {
    check_batch<float>(this->context, {.count = 1100, .rows = 9, .cols = 5, .step = 3});
    check_batch<float>(this->context, {.count = 33, .rows = 2, .cols = 200, .step = 3});
  });
}

TEST(EmulatedComplexGemv, MultipliesBatches) {
  emmer::Context<Waves32> context;
  check_batch<Kokkos::complex<float>>(context, {.count = 90, .rows = 6, .cols = 5, .start = 1});
  check_batch<Kokkos::complex<float>>(context, {2, 6, 1000});
}

/// Gives team::gemv's kernel the groups that it would have in a GPU's team of `team_size` threads.
struct InGroups {
  static constexpr int threads = 128;
  static constexpr int resident_teams = 1;

  emmer::detail::dense::GroupProduct<float, float> product;
  int team_size;

  template <class Team>
  struct Groups {
    Team const* team;
    int rank;
    int size;
    int width;

    float shuffle_xor(float value, int mask) const { return team->shuffle_xor(value, mask); }
  };

  template <class Team>
  void operator()(Team const& team) const {
    product(Groups<Team>{&team, team.rank(), team_size, std::min(team_size, 32)});
  }
};

TEST(EmulatedTeamGemv, MultipliesInGroupsOfAnyWidth) {
  using namespace emmer::detail;
  for (int const threads : {1, 4, 32, 96}) {
    auto const multiply = [&](float alpha, auto const& matrix, auto const& x, float beta,
                              auto const& y) {
      launch_teams(Waves32{}, "groups", 1, 0,
                   InGroups{{dense::reduced(matrix), operands_of(alpha, x, beta, y, 1)}, threads});
    };
    for (auto const& [rows, cols] : {std::pair(1, 1), {3, 2}, {5, 70}, {37, 131}})
      check_batch_with<float>({1, rows, cols}, multiply);
  }
}

}  // namespace
}  // namespace test
