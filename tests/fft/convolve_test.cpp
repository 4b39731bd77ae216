#include <emmer/fft.hpp>

#include "support/convolve_checks.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"

namespace test {
namespace {

using emmer::Convolution;

class Convolve : public testing::Test {
 protected:
  void check_every_type(ConvolveCase const& given) {
    if (given.mode == Convolution::circular && given.taps > given.extents.back()) return;
    check_convolve<float>(context, given);
    check_convolve<double>(context, given);
    check_convolve<std::complex<float>>(context, given);
    check_convolve<std::complex<double>>(context, given);
  }

  void check_every_mode(std::vector<Index> const& extents, Index taps,
                        Arrangement const& arrangement = {}) {
    for (Convolution const mode : every_mode) {
      for (Filters const filters : {Filters::shared, Filters::one_each})
        check_every_type({extents, taps, mode, filters, arrangement});
    }
  }

  emmer::Context<Space> context{Space{}};
};

TEST_F(Convolve, GivesWhatSciPyDoes) {
  auto const expect = [&](std::vector<double> const& signal, std::vector<double> const& filter,
                          Convolution mode, std::vector<double> const& expected) {
    Array<double> const out("out", expected.size());
    emmer::convolve(Space{}, to_device(signal), to_device(filter), out, mode);
    auto const found = to_host(out);
    for (std::size_t k = 0; k < found.size(); ++k) EXPECT_NEAR(found[k], expected[k], 1e-12) << k;
  };
  expect({1, 2, 3, 4}, {1, 10}, Convolution::full, {1, 12, 23, 34, 40});
  expect({1, 2, 3, 4}, {1, 10}, Convolution::same, {1, 12, 23, 34});
  expect({1, 2, 3, 4}, {1, 10}, Convolution::valid, {12, 23, 34});
  expect({1, 2, 3, 4}, {1, 10}, Convolution::circular, {41, 12, 23, 34});
  expect({1, 10}, {1, 2, 3, 4}, Convolution::same, {12, 23});
  expect({1, 10}, {1, 2, 3, 4}, Convolution::valid, {12, 23, 34});
}

TEST_F(Convolve, TakesPlainSumsOnACpuOnlyForShortFilters) {
  bool const on_gpu = emmer::detail::backend::is_gpu<Space>;
  expect_kernels({on_gpu ? "fft::convolve" : "fft::direct_convolve"},
                 [&] { check_every_type({{300, 40}, 3, Convolution::same}); });
  expect_kernels({"fft::convolve"},
                 [&] { check_every_type({{300, 200}, 100, Convolution::same}); });
}

TEST_F(Convolve, TakesEveryPairOfShortLengths) {
  for (Index length = 1; length <= 12; ++length) {
    for (Index taps = 1; taps <= 12; ++taps) check_every_mode({5, length}, taps);
  }
}

// A CPU takes plain sums for the shorter filters, and chains the shortest signals in each lane.
TEST_F(Convolve, TakesManyShortSignals) {
  for (Index const length : {1, 2, 3, 7, 8, 15, 16, 33, 256, 257}) {
    for (Index const taps : {1, 2, 5, 15, 16})
      check_every_mode({length <= 8 ? 1100 : 83, length}, taps);
  }
  check_every_mode({83, 3}, 256);
  for (Layout const layout : every_layout) {
    check_every_mode({300, 5}, 3, {layout, layout, /*in_place=*/true});
    check_every_mode({2, 300, 4}, 3, {.in = layout, .poisoned = 41});
  }
}

TEST_F(Convolve, TakesSmoothAndPrimeLengths) {
  for (Index const length : {45, 64, 97, 202, 512, 1000, 1009}) {
    check_every_mode({ragged_batch(length), length}, 8);
    check_every_mode({3, length}, std::min<Index>(length, 300));
  }
  check_every_type({{3, 512}, 512, Convolution::circular});
  check_every_type({{3, 1009}, 1009, Convolution::circular, Filters::one_each});
}

TEST_F(Convolve, TakesLongSignalsAndFilters) {
  for (Index const length : {2048, 4096, 4099, 8192, 10007}) check_every_mode({3, length}, 5);
  check_every_mode({2, 4096}, 4096);
  check_every_type({{2, 10007}, 10007, Convolution::circular});
  check_every_type({{3, 1 << 15}, 1 << 15, Convolution::circular, Filters::one_each});
  check_every_type({{100'000}, 17, Convolution::same});
  check_every_mode({2, 24500}, 300);
  // On a GPU its first pass has columns of 13, whose twiddles take more scratch than they do.
  check_convolve<std::complex<double>>(
      context, {{2, 371293}, 2, Convolution::circular, Filters::shared, {Layout::left}});
}

TEST_F(Convolve, TakesAFilterLongerThanTheSignals) {
  check_every_mode({7, 30}, 101);
  check_every_mode({2, 10}, 9000);
}

TEST_F(Convolve, TakesEveryLayoutAndRank) {
  for (Layout const layout : every_layout) {
    check_every_mode({37, 64}, 9, {layout});
    check_every_mode({3, 2, 5, 31}, 6, {layout, Layout::left});
    check_every_type({{3, 9000}, 4, Convolution::full, Filters::one_each, {layout}});
  }
}

TEST_F(Convolve, WorksInPlace) {
  for (Index const length : {16, 97, 512, 1000, 9001, 16384}) {
    for (Convolution const mode : {Convolution::circular, Convolution::same}) {
      check_every_type({{5, length}, 7, mode, Filters::shared, {.in_place = true}});
      check_every_type(
          {{5, length}, 7, mode, Filters::one_each, {.in = Layout::left, .in_place = true}});
    }
  }
}

TEST_F(Convolve, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    Index const length = draw.size(50'000);
    Index const taps = draw.size(2 * length);
    check_every_type({{draw.size(100'000 / (length + taps) + 1), length},
                      taps,
                      draw.one_of(every_mode),
                      draw.one_in(2) ? Filters::shared : Filters::one_each,
                      {draw.one_of(every_layout), draw.one_of(every_layout), draw.one_in(3)}});
  });
}

TEST_F(Convolve, KeepsANaNFromItsNeighbours) {
  for (Index const length : {8, 97, 512}) {
    check_every_mode({20, length}, 5, {.poisoned = 5});
    check_every_mode({20, length}, 5, {.in = Layout::left, .poisoned = 4});
  }
  check_every_type({{4, 10007}, 5, Convolution::same, Filters::shared, {.poisoned = 1}});
}

using Rows = Kokkos::View<float**, Kokkos::LayoutRight, Memory>;

TEST(ConvolveArguments, AreCheckedBeforeAnythingIsWritten) {
  Rows const signals("signals", 6, 8);
  Rows const filters("filters", 6, 3);
  Rows const out("out", 6, 8);
  Kokkos::deep_copy(out, 1);
  auto const fault = [](Rows const& in, Rows const& filter, Rows const& to,
                        Convolution mode = Convolution::same) {
    return message_of([&] { emmer::convolve(Space{}, in, filter, to, mode); });
  };
  EXPECT_EQ(fault(signals, filters, out, Convolution::full),
            "emmer::convolve: signals of length 8 and a filter of length 3 give 10 outputs each in "
            "this mode, but the output has 8");
  EXPECT_TRUE(contains(fault(signals, filters, out, Convolution::valid), "give 6 outputs"));
  EXPECT_EQ(fault(signals, Rows("long", 6, 9), out, Convolution::circular),
            "emmer::convolve: a circular filter of length 9 is longer than the signals, of 8");
  EXPECT_EQ(fault(signals, Rows("few", 5, 3), out),
            "emmer::convolve: the signals are 6 x 8 but the filters are 5 x 3, which is not one "
            "for each");
  EXPECT_EQ(fault(Rows("many", 7, 8), filters, out),
            "emmer::convolve: the input is 7 x 8 but the output is 6 x 8");
  EXPECT_TRUE(contains(fault(signals, Rows(out.data(), 6, 3), out), "the filter (6 x 3 at "));
  EXPECT_TRUE(contains(fault(Rows(out.data(), 6, 6), filters, out, Convolution::full),
                       "the signals (6 x 6 at "));
  EXPECT_EQ(to_host(out), std::vector<float>(48, 1));

  EXPECT_EQ(fault(Rows("a", 0, 8), Rows("b", 0, 3), Rows("c", 0, 8)), "nothing was thrown");
  EXPECT_EQ(fault(Rows("a", 6, 0), filters, Rows("c", 6, 0)), "nothing was thrown");
}

}  // namespace
}  // namespace test
