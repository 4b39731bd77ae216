#include <emmer/gemv.hpp>
#include <limits>

#include "support/dense_checks.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"

namespace test {
namespace {

class Gemv : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};

TEST_F(Gemv, RunsTheKernelForItsShape) {
  auto const square = [&] { check_gemv<float>(context, {300, 300}); };
  auto const wide = [&] { check_gemv<float>(context, {2, 20'000 * Space{}.concurrency()}); };
  if (emmer::detail::backend::is_gpu<Space>) {
    expect_kernels({"dense::gemv_rows", "dense::gemv_columns"}, square);
    return;
  }
  expect_kernels({"dense::gemv"}, square);
  if (Space{}.concurrency() > 1)
    expect_kernels({"dense::gemv_split", "dense::gemv_add_splits"}, wide);
}

TEST(CpuGemv, PacksShortRowsAndColumnsIntoVectors) {
  using emmer::detail::dense::add_packed_lines;
  using Matrix = emmer::detail::dense::Matrix<float>;
  std::vector<float> const ones(2048, 1);
  std::vector<float> sums(1024);
  EXPECT_GT(add_packed_lines(Matrix{ones.data(), 1024, 2, 2, 1, false}, ones.data(), sums.data()),
            900);
  EXPECT_EQ(sums[900], 2);
  sums.assign(2, 0);
  Index const columns =
      add_packed_lines(Matrix{ones.data(), 2, 1024, 1, 2, false}, ones.data(), sums.data());
  EXPECT_GT(columns, 900);
  EXPECT_EQ(sums, std::vector<float>(2, static_cast<float>(columns)));
}

TEST_F(Gemv, MultipliesSeveralVectors) {
  expect_kernels({"dense::gemv_vectors"}, [&] {
    for (Index const count : {0, 1, 2, 4, 5, 8, 9, 19}) {
      for (auto const& [rows, cols] : {std::pair(0, 3), {1, 1}, {3, 17}, {70, 32}, {530, 9}}) {
        check_gemv<double>(context, {rows, cols}, {count, false});
        check_gemv<float>(context, {rows, cols, 1, 1}, {count, true, 1, 1});
      }
    }
  });
  check_gemv<double>(context, {270, 300}, {3, true});
  check_gemv<double>(context, {.rows = 70, .cols = 19, .step = 2}, {5, false, 3});
  check_gemv<Kokkos::complex<double>>(context, {150, 140}, {5, false});
  check_gemv<Kokkos::complex<float>>(context, {70, 19}, {9, true});
  check_gemv<float, Kokkos::complex<double>>(context, {70, 19}, {3, true});
}

TEST_F(Gemv, SplitsTheColumnsForSeveralVectors) {
  auto const tall = [&] {
    check_gemv<double>(context, {3000 * std::min(Space{}.concurrency(), 256), 12}, {6, false});
  };
  Space{}.concurrency() > 1 ? expect_kernels({"dense::add_vector_splits"}, tall) : tall();
}

TEST_F(Gemv, RefusesVectorsOfTwoCounts) {
  using Matrix = Kokkos::View<double**, Memory>;
  EXPECT_EQ(message_of([&] {
              emmer::gemv(context, 1, Matrix("M", 4, 3), Matrix("x", 3, 2), 0, Matrix("y", 4, 5));
            }),
            "emmer::gemv: x has 2 columns but y has 5");
}

TEST_F(Gemv, MultipliesEverySmallShape) {
  for (Index const rows : {0, 1, 2, 3, 4, 7, 8, 17, 32, 33, 130, 260}) {
    for (Index const cols : {0, 1, 2, 5, 8, 31, 64, 257}) check_gemv<float>(context, {rows, cols});
  }
}

TEST_F(Gemv, MultipliesTallWideAndSquareMatrices) {
  for (auto const& [rows, cols] : {std::pair(1024, 1100), {600'000, 3}, {4, 100'001}, {9000, 70}}) {
    check_gemv<float>(context, {rows, cols});
  }
  check_gemv<double>(context, {514, 700});
  check_gemv<double>(context, {2, 50'000});
}

TEST_F(Gemv, TakesPaddedUnalignedAndStridedViews) {
  for (auto const& [rows, cols] : {std::pair(301, 203), {5, 9001}, {5001, 6}}) {
    check_gemv<float>(context, {.rows = rows, .cols = cols, .padding = 3});
    check_gemv<float>(context, {.rows = rows, .cols = cols, .padding = 3, .start = 1});
    check_gemv<float>(context, {.rows = rows, .cols = cols, .padding = 3, .vectors = {.start = 1}});
    check_gemv<double>(context,
                       {.rows = rows, .cols = cols, .padding = 1, .vectors = {.stride = 2}});
    check_gemv<double>(context, {.rows = rows, .cols = cols, .step = 2, .vectors = {.stride = 3}});
  }
}

TEST_F(Gemv, TakesComplexAndMixedTypes) {
  for (auto const& [rows, cols] : {std::pair(130, 67), {6, 5000}}) {
    check_gemv<Kokkos::complex<double>>(context, {rows, cols});
    check_gemv<float, double>(context, {.rows = rows, .cols = cols, .padding = 2});
  }
}

TEST_F(Gemv, MultipliesLinesThatShareAVector) {
  for (Index rows = 2; rows <= 9; ++rows) {
    for (Index const cols : {4, 7, 8, 15, 16, 31, 32, 33, 48, 101, 4200}) {
      check_gemv<float>(context, {rows, cols});
      check_gemv<double>(context, {.rows = rows, .cols = cols, .vectors = {.stride = 2}});
      check_gemv<float, double>(context, {rows, cols});
      check_gemv<Kokkos::complex<float>>(context, {rows, cols});
      check_gemv<float, Kokkos::complex<float>>(context, {.rows = rows, .cols = cols, .start = 1});
    }
  }
}

TEST_F(Gemv, KeepsAnInfinityInItsOwnShortLine) {
  constexpr Index lines = 100;
  float const infinity = std::numeric_limits<float>::infinity();
  for (Index const length : {3, 5, 7}) {
    std::vector<float> entries(lines * length, 1);
    entries[17 * length] = infinity;
    auto const storage = to_device(entries);
    Kokkos::View<float**, Kokkos::LayoutRight, Memory> const tall(storage.data(), lines, length);

    Array<float> const y("y", lines);
    emmer::gemv(context, 1, tall, to_device(std::vector<float>(length, 1)), 0, y);
    std::vector<float> expected(lines, static_cast<float>(length));
    expected[17] = infinity;
    EXPECT_EQ(to_host(y), expected);

    Array<float> const z("z", length);
    emmer::gemv(context, 1, emmer::transposed(tall), to_device(std::vector<float>(lines, 1)), 0, z);
    expected.assign(length, lines);
    expected[0] = infinity;
    EXPECT_EQ(to_host(z), expected);
  }
}

TEST_F(Gemv, GivesTheProductInEveryVariant) {
  for (int const unroll : {1, 2, 4, 8}) {
    for (int const tile : {0, 32, 256, 2048}) {
      context.settings<emmer::GemvSettings>() = emmer::GemvSettings{.unroll = unroll, .tile = tile};
      check_gemv<float>(context, {.rows = 299, .cols = 310, .padding = 1});
      check_gemv<float>(context, {4100, 12});
    }
  }
  for (int const percent : {1, 400}) {
    context.settings<emmer::GemvSettings>() = emmer::GemvSettings{.gpu_fill_percent = percent};
    check_gemv<float>(context, {8, 100'000});
  }
}

TEST_F(Gemv, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    DenseCase given{draw.size(300'000), 0, draw.gap(), draw.gap(), draw.one_in(5) ? 2 : 1,
                    draw.placement()};
    given.cols = draw.size(1'000'000 / given.rows);
    switch (draw.below(4)) {
      case 0:
        check_gemv<float>(context, given);
        break;
      case 1:
        check_gemv<double>(context, given);
        break;
      case 2:
        check_gemv<Kokkos::complex<double>>(context, given);
        break;
      default:
        check_gemv<float, double>(context, given);
    }
  });
}

TEST_F(Gemv, ReadsBothOfKokkosLayouts) {
  auto const entries = to_device<float>({1, 2, 3, 4, 5, 6});
  Kokkos::View<float**, Kokkos::LayoutRight, Memory> const right(entries.data(), 2, 3);
  Kokkos::View<float**, Kokkos::LayoutLeft, Memory> const left(entries.data(), 2, 3);
  auto const x = to_device<float>({1, 10, 100});
  Array<float> const y("y", 2);
  emmer::gemv(Space{}, 1, right, x, 0, y);
  EXPECT_EQ(to_host(y), (std::vector<float>{321, 654}));
  emmer::gemv(Space{}, 1, left, x, -1, y);
  EXPECT_EQ(to_host(y), (std::vector<float>{210, -12}));
  emmer::gemv(Space{}, 0.5, emmer::transposed(right), y, 0, x);
  EXPECT_EQ(to_host(x), (std::vector<float>{81, 180, 279}));
}

TEST_F(Gemv, TransposesWithoutConjugating) {
  using Complex = Kokkos::complex<double>;
  auto const entry = to_device<Complex>({Complex(0, 2)});
  Kokkos::View<Complex**, Memory> const matrix(entry.data(), 1, 1);
  Array<Complex> const y("y", 1);
  emmer::gemv(context, 1, emmer::transposed(matrix), to_device<Complex>({Complex(3)}), 0, y);
  EXPECT_EQ(to_host(y)[0], Complex(0, 6));
}

TEST_F(Gemv, WritesAColumnBesideTheMatrixButNotOneOfItsOwn) {
  auto const storage = to_device<float>({1, 2, 0, 3, 4, 0});
  Kokkos::View<float**, Kokkos::LayoutRight, Memory> const whole(storage.data(), 2, 3);
  auto const matrix = Kokkos::subview(whole, Kokkos::ALL, std::pair(0, 2));
  auto const x = to_device<float>({1, 10});
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::gemv(context, 1, matrix, x, 0,
                                     Kokkos::subview(whole, Kokkos::ALL, 1));
                       }),
                       "overlap"));
  emmer::gemv(context, 1, matrix, x, 0, Kokkos::subview(whole, Kokkos::ALL, 2));
  EXPECT_EQ(to_host(storage), (std::vector<float>{1, 2, 21, 3, 4, 43}));
}

TEST_F(Gemv, RefusesBadArguments) {
  Kokkos::View<float**, Memory> const matrix("matrix", 2, 3);
  Array<float> const two("two", 2);
  Array<float> const three("three", 3);
  EXPECT_EQ(
      message_of([&] { emmer::gemv(context, 1, emmer::transposed(matrix), three, 0, two); }),
      "emmer::gemv: the matrix is 3 x 2, so x needs 2 elements and y 3, but they have 3 and 2");
  context.settings<emmer::GemvSettings>() = emmer::GemvSettings{.unroll = 3};
  EXPECT_TRUE(
      contains(message_of([&] { emmer::gemv(context, 1, matrix, three, 0, two); }), "unroll is 3"));
  context.settings<emmer::GemvSettings>() = emmer::GemvSettings{.tile = 4096};
  EXPECT_TRUE(contains(message_of([&] { emmer::gemv(context, 1, matrix, three, 0, two); }),
                       "tile is 4096"));
}

}  // namespace
}  // namespace test
