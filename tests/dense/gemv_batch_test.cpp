#include <cmath>
#include <emmer/gemv.hpp>

#include "support/dense_checks.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

using Kokkos::ALL;
using Matrices = Kokkos::View<float***, Memory>;
using Vectors = Kokkos::View<float**, Memory>;

class GemvBatch : public testing::Test {
 protected:
  /// Small matrices, a few large ones, and some between, whose rows or columns threads must share.
  std::vector<BatchCase> const sizes{{301, 5, 5},  {70, 7, 3},   {37, 33, 33}, {9, 64, 64},
                                     {3, 130, 90}, {2, 3, 9001}, {40, 2, 700}};
  emmer::Context<Space> context{Space{}};
};

template <class View>
auto on_host(View const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
}

TEST_F(GemvBatch, RunsTheKernelForItsShapeAndLayout) {
  bool const is_gpu = emmer::detail::backend::is_gpu<Space>;
  expect_kernels({is_gpu ? "dense::gemv_staged" : "dense::gemv_small", "dense::gemv_interleaved"},
                 [&] { check_batch<float>(context, {301, 5, 5}); });
  expect_kernels({is_gpu ? "dense::gemv_rows" : "dense::gemv_each"}, [&] {
    check_batch<float>(context, {is_gpu ? 3 : Space{}.concurrency(), 300, 260});
  });
}

TEST_F(GemvBatch, MultipliesEverySmallShape) {
  std::vector<Index> const lengths{0, 1, 2, 3, 4, 5, 8, 9, 16, 17, 33, 48, 64, 65};
  for (Index const rows : lengths) {
    for (Index const cols : lengths) check_batch<float>(context, {19, rows, cols});
  }
}

TEST_F(GemvBatch, TakesAnyNumberOfMatrices) {
  for (Index const count : {0, 1, 2, 15, 16, 33, 255, 256, 257, 5000}) {
    check_batch<float>(context, {count, 4, 4});
    check_batch<float>(context, {count, 7, 3});
  }
  check_batch<float>(context, {300'000, 2, 1});
}

TEST_F(GemvBatch, MultipliesAFewLargeMatrices) {
  check_batch<float>(context, {1, 300, 200});
  check_batch<float>(context, {3, 256, 260});
  check_batch<float>(context, {2, 4, 60'000});
  check_batch<float>(context, {5, 9001, 3});
  check_batch<float>(context, {67, 100, 101});
}

TEST_F(GemvBatch, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    BatchCase given{0,
                    draw.size(2000),
                    0,
                    false,
                    draw.gap(),
                    draw.gap(),
                    draw.one_in(5) ? 2 : 1,
                    draw.placement(),
                    draw.one_in(3)};
    given.cols = draw.size(std::min<Index>(100'000 / given.rows, 2000));
    given.count = draw.size(400'000 / (given.rows * given.cols));
    if (draw.one_in(2)) {
      check_batch<float>(context, given);
    } else {
      check_batch<float, double>(context, given);
    }
  });
}

TEST_F(GemvBatch, TakesPaddedUnalignedAndStridedViews) {
  for (BatchCase given : sizes) {
    given.padding = 3;
    given.start = 1;
    check_batch<float>(context, given);
    given.vectors_differ = true;
    given.padding = 40;
    check_batch<float>(context, given);
    given.padding = 0;
    given.vectors = Placement{.start = 1, .stride = 2};
    check_batch<float>(context, given);
    given.step = 2;
    check_batch<float>(context, given);
  }
}

TEST_F(GemvBatch, TakesComplexAndMixedTypes) {
  for (BatchCase given : sizes) {
    check_batch<Kokkos::complex<float>>(context, given);
    check_batch<float, double>(context, given);
    given.start = 1;
    given.vectors_differ = true;
    check_batch<Kokkos::complex<float>>(context, given);
  }
}

TEST_F(GemvBatch, ReadsSubviewsOfKokkosLayouts) {
  auto const entries = to_device<float>({1, 2, 3, 4, 5, 6, 7, 8});
  Kokkos::View<float***, Kokkos::LayoutRight, Memory> const right(entries.data(), 2, 2, 2);
  Kokkos::View<float***, Kokkos::LayoutLeft, Memory> const left(entries.data(), 2, 2, 2);
  auto const storage = to_device<float>({1, 10, 0, 0, -1, 100, 1000, 0, 0, -1});
  Kokkos::View<float**, Kokkos::LayoutRight, Memory> const both(storage.data(), 2, 5);
  auto const x = Kokkos::subview(both, ALL, std::pair(0, 2));
  auto const y = Kokkos::subview(both, ALL, std::pair(2, 4));
  emmer::gemv(Space{}, 1, right, x, 0, y);
  EXPECT_EQ(to_host(storage), (std::vector<float>{1, 10, 21, 43, -1, 100, 1000, 6500, 8700, -1}));
  emmer::gemv(Space{}, 1, emmer::transposed(left), x, 1, y);
  EXPECT_EQ(to_host(storage),
            (std::vector<float>{1, 10, 52, 118, -1, 100, 1000, 10'700, 17'300, -1}));
}

TEST_F(GemvBatch, AppliesOneMatrixToManyVectorsThroughAStrideOfZero) {
  auto const entries = to_device<float>({1, 2, 3, 4});
  Kokkos::View<float***, Kokkos::LayoutStride, Memory> const repeated(
      entries.data(), Kokkos::LayoutStride(3, 0, 2, 2, 2, 1));
  auto const x = to_device<float>({1, 0, 0, 1, 1, 10});
  Array<float> const y("y", 6);
  using Rows = Kokkos::View<float**, Kokkos::LayoutRight, Memory>;
  emmer::gemv(context, 1, repeated, Rows(x.data(), 3, 2), 0, Rows(y.data(), 3, 2));
  EXPECT_EQ(to_host(y), (std::vector<float>{1, 3, 2, 4, 21, 43}));
}

template <class Layout>
void check_nan_stays_in_its_product(emmer::Context<Space>& context, BatchCase const& given) {
  Kokkos::View<float***, Layout, Memory> const matrices("matrices", given.count, given.rows,
                                                        given.cols);
  Kokkos::View<float**, Layout, Memory> const x("x", given.count, given.cols);
  Kokkos::View<float**, Layout, Memory> const y("y", given.count, given.rows);
  auto const check = [&](auto const& operand, auto const& in, auto const& out) {
    Kokkos::deep_copy(matrices, 1);
    Kokkos::deep_copy(in, 1);
    Kokkos::deep_copy(Kokkos::subview(matrices, 1, ALL, ALL), not_a_number<float>());
    Kokkos::deep_copy(Kokkos::subview(in, 1, ALL), not_a_number<float>());
    emmer::gemv(context, 1, operand, in, 0, out);
    auto const found = on_host(out);
    for (int product = 0; product < found.extent_int(0); ++product) {
      for (int i = 0; i < found.extent_int(1); ++i) {
        ASSERT_TRUE(product == 1 ? std::isnan(found(product, i))
                                 : found(product, i) == static_cast<float>(in.extent(1)))
            << given.rows << " x " << given.cols << ", product " << product << ", row " << i;
      }
    }
  };
  check(matrices, x, y);
  check(emmer::transposed(matrices), y, x);
}

TEST_F(GemvBatch, KeepsANanWithinItsProduct) {
  for (BatchCase const& given : sizes) {
    check_nan_stays_in_its_product<Kokkos::LayoutRight>(context, given);
    check_nan_stays_in_its_product<Kokkos::LayoutLeft>(context, given);
  }
}

TEST_F(GemvBatch, OnlyScalesYWhereAlphaIsZero) {
  Matrices const matrices("matrices", 3, 2, 5);
  Vectors const y("y", 3, 2);
  Kokkos::deep_copy(matrices, not_a_number<float>());
  Kokkos::deep_copy(y, 2);
  emmer::gemv(context, 0, matrices, Vectors("x", 3, 5), 3, y);
  EXPECT_EQ(to_host(y), std::vector<float>(6, 6));
}

template <class Layout>
void check_warm_call(emmer::Context<Space>& context, BatchCase const& given) {
  Kokkos::View<float***, Layout, Memory> const matrices("matrices", given.count, given.rows,
                                                        given.cols);
  Vectors const x("x", given.count, given.cols);
  Vectors const y("y", given.count, given.rows);
  emmer::gemv(context, 1, matrices, x, 0, y);
  Recorder const recorder;
  emmer::gemv(context, 1, matrices, x, 0, y);
  expect_our_labels(Recorder::kernels);
  EXPECT_TRUE(Recorder::allocations.empty());
  EXPECT_TRUE(Recorder::fences.empty());
}

TEST_F(GemvBatch, NeitherAllocatesNorWaitsWhenWarm) {
  for (BatchCase const& given : sizes) {
    check_warm_call<Kokkos::LayoutRight>(context, given);
    check_warm_call<Kokkos::LayoutLeft>(context, given);
  }
}

TEST_F(GemvBatch, RefusesBadArguments) {
  Matrices const matrices("matrices", 4, 2, 3);
  Vectors const x("x", 4, 3);
  Vectors const y("y", 4, 2);
  EXPECT_EQ(message_of([&] { emmer::gemv(context, 1, matrices, Vectors("x", 5, 3), 0, y); }),
            "emmer::gemv: the batch has 4 matrices, but x has 5 vectors and y 4");
  EXPECT_EQ(message_of([&] { emmer::gemv(context, 1, matrices, x, 0, Vectors("y", 3, 2)); }),
            "emmer::gemv: the batch has 4 matrices, but x has 4 vectors and y 3");
  EXPECT_EQ(
      message_of([&] { emmer::gemv(context, 1, emmer::transposed(matrices), x, 0, y); }),
      "emmer::gemv: the matrix is 3 x 2, so x needs 2 elements and y 3, but they have 3 and 2");
  std::string const over_matrices = message_of(
      [&] { emmer::gemv(context, 1, matrices, x, 0, Kokkos::subview(matrices, ALL, ALL, 2)); });
  EXPECT_TRUE(contains(over_matrices, "the matrix (4 x 2 x 3 at"));
  std::string const over_x = message_of(
      [&] { emmer::gemv(context, 1, matrices, x, 0, Kokkos::subview(x, ALL, std::pair(1, 3))); });
  EXPECT_TRUE(contains(over_x, "x (4 x 3 at"));
  EXPECT_TRUE(contains(over_x, "overlap"));
  Kokkos::View<float**, Kokkos::LayoutStride, Memory> const one_y(y.data(),
                                                                  Kokkos::LayoutStride(4, 0, 2, 1));
  EXPECT_EQ(message_of([&] { emmer::gemv(context, 1, matrices, x, 0, one_y); }),
            "emmer::gemv: axis 0 of y has a stride of 0, so its 4 elements overlap");
}

}  // namespace
}  // namespace test
