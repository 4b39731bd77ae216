#include <emmer/gemv.hpp>

#include "support/dense_checks.hpp"

namespace test {
namespace {

using Policy = Kokkos::TeamPolicy<Space>;

template <class View>
KOKKOS_FUNCTION auto matrix_of(View const& matrices, int product) {
  return Kokkos::subview(matrices, product, Kokkos::ALL_t{}, Kokkos::ALL_t{});
}

template <class View>
KOKKOS_FUNCTION auto matrix_of(emmer::Transposed<View> const& matrices, int product) {
  return emmer::conjugate_transposed(matrix_of(matrices.matrix, product));
}

/// A team makes each product of a batch.
template <class Matrices, class Scalar>
struct MultiplyInTeam {
  Scalar alpha;
  Matrices matrices;
  Kokkos::View<Scalar const**, Kokkos::LayoutStride, Memory> x;
  Scalar beta;
  Kokkos::View<Scalar**, Kokkos::LayoutStride, Memory> y;

  KOKKOS_FUNCTION void operator()(Policy::member_type const& member) const {
    int const product = member.league_rank();
    emmer::team::gemv(member, alpha, matrix_of(matrices, product),
                      Kokkos::subview(x, product, Kokkos::ALL_t{}), beta,
                      Kokkos::subview(y, product, Kokkos::ALL_t{}));
  }
};

struct Launch {
  int threads = 64;
  int lanes = 1;

  Policy policy(Index teams) const {
    return {static_cast<int>(teams), std::min(threads, Space{}.concurrency()), lanes};
  }
};

template <class Entry, class Scalar = Entry>
void check_teams(BatchCase const& given, Launch const& launch = {}) {
  SCOPED_TRACE(testing::Message() << launch.threads << " threads of " << launch.lanes << " lanes");
  check_batch_with<Entry, Scalar>(
      given, [&]<class Matrices>(Scalar alpha, Matrices const& matrices, auto const& x, Scalar beta,
                                 auto const& y) {
        Kokkos::parallel_for("multiply_in_team", launch.policy(given.count),
                             MultiplyInTeam<Matrices, Scalar>{alpha, matrices, x, beta, y});
      });
}

TEST(TeamGemv, MultipliesEverySmallShape) {
  for (Index const rows : {0, 1, 2, 3, 4, 7, 16, 33, 130}) {
    for (Index const cols : {0, 1, 2, 5, 8, 17, 64, 257}) check_teams<float>({2, rows, cols});
  }
}

TEST(TeamGemv, TakesAnyTeamSizeAndVectorLength) {
  std::vector<Launch> const launches{{1, 1}, {1, 32}, {7, 1}, {3, 4}, {45, 1}, {9, 8}, {256, 1}};
  for (Launch const& launch : launches) {
    check_teams<float>({3, 37, 70}, launch);
    check_teams<float>({3, 5, 3}, launch);
  }
}

TEST(TeamGemv, TakesPaddedStridedAndLongViews) {
  check_teams<float>({.count = 3, .rows = 21, .cols = 35, .padding = 2, .start = 1});
  check_teams<float>({.count = 3, .rows = 21, .cols = 35, .left = true});
  check_teams<float>({.count = 2, .rows = 3, .cols = 9001, .vectors = {.stride = 2}});
}

TEST(TeamGemv, TakesComplexAndMixedTypes) {
  check_teams<Kokkos::complex<float>, Kokkos::complex<double>>({3, 21, 35});
  check_teams<Kokkos::complex<float>, Kokkos::complex<double>>({3, 2, 3});
}

/// Raises a cyclic shift to a power, in scratch and with no barrier of its own.
struct ShiftInScratch {
  static constexpr int length = 50;
  using Matrix = Kokkos::View<float**, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  using Vector = Kokkos::View<float*, Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  Array<float> result;

  KOKKOS_FUNCTION void operator()(Policy::member_type const& member) const {
    Matrix const shift(member.team_scratch(0), int{length}, int{length});
    Vector const a(member.team_scratch(0), int{length});
    Vector const b(member.team_scratch(0), int{length});
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, int{length}), [&](int row) {
      for (int col = 0; col < length; ++col) shift(row, col) = col == (row + 1) % length ? 1 : 0;
      a(row) = static_cast<float>(row);
    });
    for (int round = 0; round < 10; ++round) {
      emmer::team::gemv(member, 1, shift, a, 0, b);
      emmer::team::gemv(member, 1, shift, b, 0, a);
    }
    emmer::team::gemv(member, 2, emmer::transposed(shift), a, 0, result);
  }
};

TEST(TeamGemv, ChainsProductsInScratch) {
  constexpr int length = ShiftInScratch::length;
  Array<float> const result("result", length);
  Policy policy = Launch{48, 2}.policy(1);
  policy.set_scratch_size(0, Kokkos::PerTeam(ShiftInScratch::Matrix::shmem_size(length, length) +
                                             2 * ShiftInScratch::Vector::shmem_size(length)));
  Kokkos::parallel_for("shift_in_scratch", policy, ShiftInScratch{result});
  auto const found = to_host(result);
  for (int i = 0; i < length; ++i) EXPECT_EQ(found[i], 2 * ((i + 19) % length));
}

void multiply_in_place(int cols) {
  using Matrices = Kokkos::View<float const***, Kokkos::LayoutStride, Memory>;
  Kokkos::View<float***, Memory> const matrices("matrices", 1, 2, cols);
  Kokkos::View<float**, Memory> const x("x", 1, 2);
  Kokkos::parallel_for("multiply_in_team", Policy(1, 1),
                       MultiplyInTeam<Matrices, float>{1, matrices, x, 0, x});
  Kokkos::fence();
}

TEST(TeamGemvDeathTest, SaysWhatIsWrong) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(multiply_in_place(3), "x needs an element for each column");
  EXPECT_DEATH(multiply_in_place(2), "x and y overlap");
}

}  // namespace
}  // namespace test
