#include <cstdio>
#include <emmer/fft.hpp>
#include <emmer/views.hpp>
#include <numbers>

#include "support/fft_checks.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

using emmer::Norm;

class Fft : public testing::Test {
 protected:
  void check_in_and_out_of_place(Kind kind, std::vector<Index> const& extents) {
    FftCase const transforms(kind, extents);
    transforms.check_both_precisions(context);
    if (kind == Kind::fft || kind == Kind::ifft)
      transforms.check_both_precisions(context, {.in_place = true});
  }

  void check_lengths(std::vector<Index> const& lengths) {
    for (Index const length : lengths) {
      for (Kind const kind : every_kind) check_in_and_out_of_place(kind, {3, length});
    }
  }

  /// The reference is slow here, so the lengths take turns at the directions.
  void check_long_lengths(std::vector<Index> const& lengths) {
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      check_in_and_out_of_place(i % 2 == 0 ? Kind::fft : Kind::ifft, {lengths[i]});
      check_in_and_out_of_place(i % 2 == 0 ? Kind::irfft : Kind::rfft, {lengths[i]});
    }
  }

  void check_shape(std::vector<Index> const& extents, emmer::FftOptions const& options) {
    for (Kind const kind : every_kind) {
      FftCase const transforms(kind, extents, options);
      transforms.check<float>(context);
      transforms.check<double>(context, {Layout::left});
      transforms.check<float>(context, {.in = Layout::padded_left, .in_place = true});
      transforms.check<double>(context, {Layout::strided, Layout::left});
    }
  }

  emmer::Context<Space> context{Space{}};
};

TEST(ReferenceDft, MatchesTheDefinition) {
  for (Index const length : {1, 2, 3, 64, 97, 100, 10007}) {
    auto const x = random_signal({1, 1, 1, length}, false, 1).values;
    auto const found = reference_dft(x);
    for (Index k = 0; k < length; k += 1 + length * length / 100'000)
      EXPECT_LT(std::abs(found[k] - direct_dft(x, k)), 2e-17 * l2_norm(x)) << k << " of " << length;
  }
}

TEST_F(Fft, IsAccurateOnEachKernel) {
  struct Case {
    char const* kernel;
    Kind kind;
    std::vector<Index> extents;
    Layout layout = Layout::right;
    emmer::Axes axes = {-1};
  };

  std::vector<Case> const on_cpu{
      {"fft::codelet", Kind::fft, {299, 12}},
      {"fft::codelet", Kind::irfft, {299, 12}, Layout::left},
      {"fft::split_in_registers", Kind::ifft, {5, 32}},
      {"fft::split", Kind::fft, {5, 1024}},
      {"fft::lanes", Kind::fft, {4096, 100}, Layout::left},
      {"fft::four_step", Kind::fft, {2 * Space{}.concurrency(), 3 * 5 * 7 * 11 * 13}},
      {"fft::second_step", Kind::ifft, {1 << 19}},
      {"fft::bluestein", Kind::fft, {3, 1009}},
      {"fft::real", Kind::rfft, {5, 2048}},
      {"fft::real_lanes", Kind::rfft, {4096, 100}, Layout::left},
      {"fft::grids", Kind::fft, {37, 8, 6}, Layout::right, {-2, -1}},
      {"fft::real_grids", Kind::irfft, {37, 8, 6}, Layout::right, {-2, -1}}};
  std::vector<Case> const on_gpu{
      {"fft::power_of_two", Kind::fft, {37, 512}},
      {"fft::power_of_two", Kind::ifft, {37, 128}, Layout::left},
      {"fft::real_power_of_two", Kind::irfft, {37, 512}},
      {"fft::real_power_of_two", Kind::rfft, {37, 512}, Layout::strided},
      {"fft::mixed_radix", Kind::rfft, {37, 841}},
      {"fft::mixed_radix", Kind::fft, {37, 8, 6}, Layout::right, {-2, -1}},
      {"fft::stockham", Kind::fft, {3, 360}, Layout::left},
      {"fft::multi_pass", Kind::ifft, {2, 1 << 16}},
      {"fft::postprocess", Kind::rfft, {2, 1 << 16}},
      {"fft::bluestein", Kind::fft, {3, 1009}}};
  for (Case const& given : emmer::detail::backend::is_gpu<Space> ? on_gpu : on_cpu) {
    FftCase const transforms(given.kind, given.extents, {.axes = given.axes});
    expect_kernels({given.kernel}, [&] { transforms.check<float>(context, {given.layout}); });
    expect_kernels({given.kernel}, [&] { transforms.check<double>(context, {given.layout}); });
  }
}

TEST_F(Fft, IsAccurateAtEveryLengthTo1100) {
  for (Index length = 1; length <= 1100 && !HasFailure(); ++length) {
    for (Kind const kind : every_kind) {
      FftCase const transforms(kind, {length <= 128 ? 37 : 3, length});
      bool const in_place = kind == Kind::ifft;
      transforms.check_both_precisions(context, {.in_place = in_place});
      transforms.check_both_precisions(context, {.in = Layout::left, .in_place = !in_place});
    }
  }
}

TEST_F(Fft, IsAccurateInLongRowsOfInterleavedAndStridedLines) {
  for (Index const length : {16, 64, 172, 192, 256, 289, 360, 384, 500, 512, 527, 1024, 2048}) {
    for (Kind const kind : every_kind) {
      FftCase const transforms(kind, {37, 2, length});
      transforms.check_both_precisions(context, {.in = Layout::padded_left, .in_place = true});
      transforms.check_both_precisions(context, {.in = Layout::strided, .poisoned = 1});
    }
  }
}

TEST_F(Fft, IsAccurateAtSmoothLengths) {
  check_lengths({1331, 1536, 2000, 2048, 2160, 2187,  2197,  2200,  2240,
                 2401, 3125, 4000, 4096, 4320, 4375,  4400,  4480,  6561,
                 8000, 8192, 8640, 8800, 9000, 15625, 19683, 24576, 30030});
}

TEST_F(Fft, IsAccurateWhereAGpusScratchIsShort) {
  check_lengths(
      {2500, 4116, 5000, 6000, 6250, 6750, 6859, 8750, 10000, 12800, 13122, 29 * 31 * 31});
}

TEST_F(Fft, IsAccurateAtPrimeLengths) {
  check_lengths({2039, 2053, 2179, 2203, 4093, 4099, 4397, 4409, 8191, 8209, 8783, 8803, 10007});
}

TEST_F(Fft, IsAccurateAtLengthsWithLargePrimeFactors) {
  check_lengths({2 * 1021,     2 * 1031,  2 * 1103,  2 * 2039, 2 * 2053, 2 * 2203,
                 2 * 4093,     2 * 4099,  2 * 4409,  17 * 128, 17 * 243, 17 * 1024,
                 17 * 17 * 17, 97 * 101,  3 * 10007, 43 * 44,  37 * 92,  127 * 28,
                 89 * 64,      103 * 142, 21 * 251,  21 * 257});
}

TEST_F(Fft, IsAccurateAtLongPowersOfTwo) {
  check_lengths({1 << 14, 1 << 15, 1 << 16});
  check_long_lengths({1 << 17, 1 << 18, 1 << 19, 1 << 20});
}

TEST_F(Fft, IsAccurateWhereTheLengthsSquareOverflows32Bits) {
  check_long_lengths({46349, 65537, 59049, 2 * 46349, 12 * 10007, 100'000});
}

TEST_F(Fft, TakesRaggedBatchesInEveryLayout) {
  for (Index const length :
       {1,   2,   3,   4,   7,    8,    16,   17,   30,   32,   64,    97,
        128, 256, 360, 512, 1000, 1009, 1024, 2048, 4096, 6000, 10007, 16384}) {
    for (Kind const kind : every_kind) {
      Index const batch = std::max<Index>(ragged_batch(length), length <= 4096 ? 19 : 1);
      FftCase const transforms(kind, {batch, length});
      for (Layout const layout : every_layout)
        transforms.check_both_precisions(context, {.in = layout, .in_place = kind == Kind::ifft});
      transforms.check<float>(context, {Layout::left, Layout::right});
      transforms.check<double>(context, {Layout::right, Layout::left});
      transforms.check<float>(context, {Layout::unaligned, Layout::strided});
    }
  }
}

TEST_F(Fft, TransformsOneSignalOnAPlainInstance) {
  Space const space;
  for (Index const length : {1, 2, 15, 64, 101, 1000, 4096, 10007, 32768}) {
    for (Kind const kind : every_kind) {
      FftCase const transform(kind, {length});
      transform.check<float>(space);
      transform.check<double>(space, {Layout::strided});
    }
  }
}

TEST_F(Fft, TransformsAnyAxes) {
  for (emmer::Axes const& axes : std::vector<emmer::Axes>{
           {0}, {1}, {2}, {-4}, {0, 1}, {1, 3}, {-1, -2}, {2, 0}, {0, 1, 2}, {3, 1, 0, -2}}) {
    check_shape({5, 16, 3, 18}, {.axes = axes});
  }
  check_shape({5, 16, 3, 18}, {.axes = emmer::Axes(std::vector{3, 0})});
}

TEST_F(Fft, HalvesTheLastAxisGiven) {
  check_shape({12, 7}, {.axes = {-1, -2}});
  check_shape({12, 7}, {.axes = {-2, -1}});
  check_shape({9, 10, 11}, {.axes = {-1, -3, -2}});
}

TEST_F(Fft, TakesAxesOfLength1) {
  check_shape({6, 1, 5, 1}, {.axes = {1}});
  check_shape({6, 1, 5, 1}, {.axes = {1, 3}});
  check_shape({6, 1, 5, 1}, {.axes = {0, 1}, .norm = Norm::ortho});
  check_shape({6, 1, 5, 1}, {.axes = {3, 2}});
}

TEST_F(Fft, TransformsPlanesAndVolumes) {
  for (auto const& plane : std::vector<std::vector<Index>>{
           {64, 256}, {101, 103}, {2 * 67, 3 * 59}, {8192, 6}, {4099, 5}, {5, 4099}}) {
    check_shape(plane, {.axes = {-2, -1}});
  }
  check_shape({32, 32, 32}, {.axes = {-3, -2, -1}});
  check_shape({3, 20, 19, 21}, {.axes = {1, 2, 3}});
}

TEST_F(Fft, TransformsEverySmallPlane) {
  for (Index rows = 2; rows <= 20 && !HasFailure(); ++rows) {
    for (Index columns = 2; columns <= 20; ++columns) {
      for (Kind const kind : every_kind) {
        FftCase const planes(kind, {37, rows, columns}, {.axes = {-2, -1}});
        planes.check_both_precisions(context, {.in_place = kind == Kind::ifft, .poisoned = 3});
      }
    }
  }
}

TEST_F(Fft, TransformsAnyAxesOfSmallGrids) {
  for (emmer::Axes const& axes : std::vector<emmer::Axes>{
           {1}, {2}, {2, 1}, {3, 2}, {1, 3}, {3, 1}, {1, 2, 3}, {3, 1, 2}, {0, 2, 3}, {3, 2, 0}}) {
    for (auto const& extents : std::vector<std::vector<Index>>{{35, 4, 6, 3}, {35, 5, 3, 4}}) {
      for (Kind const kind : every_kind) {
        FftCase const grids(kind, extents, {.axes = axes, .norm = Norm::ortho});
        grids.check<float>(context, {.in_place = true});
        grids.check<double>(context);
      }
    }
  }
  check_shape({4, 6, 3, 35}, {.axes = {0, 1, 2}});
}

TEST_F(Fft, TransformsGridsAroundTheLargestThatACpuTakesWhole) {
  for (auto const& plane : std::vector<std::vector<Index>>{
           {64, 64}, {65, 64}, {3, 256}, {3, 257}, {127, 3}, {131, 3}, {2048, 2}, {80, 80}}) {
    for (Kind const kind : every_kind) {
      FftCase const planes(kind, {35, plane[0], plane[1]}, {.axes = {-2, -1}});
      planes.check_both_precisions(context);
    }
  }
}

TEST_F(Fft, TransformsManyShortLines) {
  for (Index length = 1; length <= 25; ++length) {
    for (Kind const kind : every_kind) {
      FftCase const whole(kind, {320, length}, {.norm = Norm::ortho});
      FftCase const ragged(kind, {299, length});
      for (Layout const layout : {Layout::right, Layout::left, Layout::padded_left}) {
        whole.check_both_precisions(context, {.in = layout, .poisoned = 17});
        ragged.check_both_precisions(context, {.in = layout, .in_place = kind == Kind::ifft});
      }
    }
  }
}

// A CPU keeps interleaved lines in registers from four vectors' worth on.
TEST_F(Fft, TransformsAnyNumberOfShortLines) {
  for (Index lines = 1; lines <= 41; ++lines) {
    for (Kind const kind : every_kind) {
      FftCase const transforms(kind, {lines, 5});
      transforms.check_both_precisions(context);
      transforms.check_both_precisions(context, {Layout::left});
    }
  }
}

// A CPU prefetches these, or takes them in small groups, once they outgrow the threads' caches.
TEST_F(Fft, TransformsWideBatchesOfShortLines) {
  for (Index const length : {5, 18, 33}) {
    for (Kind const kind : every_kind)
      FftCase(kind, {300'007 / length, length}).check<double>(context, {Layout::left});
  }
}

TEST_F(Fft, ScalesAsTheNormSays) {
  for (Norm const norm : {Norm::backward, Norm::ortho, Norm::forward}) {
    for (Index const length : {1, 4, 45, 202, 1024, 8209, 16384})
      check_shape({2, length}, {.norm = norm});
    check_shape({6, 2, 10}, {.axes = {-3, -1}, .norm = norm});
  }
}

TEST_F(Fft, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    std::vector<Index> extents(1 + draw.below(4));
    std::vector<int> axes;
    Index room = 300'000;
    for (Index& extent : extents) room /= extent = draw.size(room / 2 + 1);
    for (int axis = -1; axis >= -std::ssize(extents); --axis) {
      std::swap(extents.end()[axis], extents[draw.below(std::ssize(extents))]);
      if (axes.empty() || draw.one_in(3))
        axes.insert(axes.begin() + draw.below(std::ssize(axes) + 1), axis);
    }
    if (axes.size() > 1 && draw.one_in(2)) std::erase(axes, -1);
    Norm const norm = draw.one_of(std::array{Norm::backward, Norm::ortho, Norm::forward});
    FftCase const transforms(draw.one_of(every_kind), extents,
                             {.axes = emmer::Axes(axes), .norm = norm});
    transforms.check_both_precisions(
        context, {draw.one_of(every_layout), draw.one_of(every_layout), draw.one_in(3)});
  });
}

TEST_F(Fft, KeepsANaNFromItsNeighbours) {
  for (Index const length : {2, 7, 32, 45, 97, 202, 289, 512, 1000, 4099, 16384}) {
    for (Kind const kind : every_kind) {
      FftCase const transforms(kind, {length < 4096 ? 20 : 7, length});
      transforms.check<float>(context, {.poisoned = 5});
      transforms.check<double>(context, {.poisoned = 4});
      transforms.check<float>(context, {.in = Layout::left, .poisoned = 4});
    }
  }
}

using Complex = Kokkos::complex<float>;

template <class T>
using Rows = Kokkos::View<T**, Kokkos::LayoutRight, Memory>;

TEST_F(Fft, IgnoresImaginaryPartsThatARealSignalCannotHave) {
  for (Index const length :
       {1, 2, 4, 9, 14, 17, 34, 58, 64, 97, 202, 243, 289, 1000, 4099, 16384, 32768}) {
    Index const bins = length / 2 + 1;
    auto spectra = random_numbers<Complex>(3 * bins, 1);
    auto const signals_with = [&](float impossible) {
      for (Index row = 0; row < 3; ++row) {
        spectra[row * bins].imag(impossible);
        if (length % 2 == 0) spectra[row * bins + bins - 1].imag(impossible);
      }
      auto const in = to_device(spectra);
      Rows<float> const out("out", 3, length);
      emmer::irfft(context, Rows<Complex>(in.data(), 3, bins), out);
      return to_host(out);
    };
    auto const expected = signals_with(0);
    EXPECT_EQ(signals_with(1e20F), expected) << length;
    EXPECT_EQ(signals_with(not_a_number<float>()), expected) << length;
  }
}

TEST_F(Fft, GivesTheSameBitsEachTime) {
  for (Index const length : {64, 1000, 1009, 10007, 65536}) {
    Index const batch = ragged_batch(length);
    auto const in = to_device(random_numbers<Complex>(batch * length, 1));
    auto const spectra_on = [&](auto&& on) {
      Rows<Complex> const out("out", batch, length);
      emmer::fft(on, Rows<Complex>(in.data(), batch, length), out);
      return to_host(out);
    };
    auto const first = spectra_on(context);
    EXPECT_TRUE(same_bits(spectra_on(context), first)) << length;
    EXPECT_TRUE(same_bits(spectra_on(Space{}), first)) << length;
  }
}

TEST_F(Fft, TakesStdComplexThroughViewAndStage) {
  std::vector<double> const samples{1, 2, 3, 4};
  std::vector<std::complex<double>> bins(3);
  {
    auto const in = emmer::stage(context, samples, emmer::Access::read);
    auto const out = emmer::stage(context, bins, emmer::Access::write);
    emmer::rfft(context, in.view(), out.view());
  }
  std::vector<std::complex<double>> columns{1, {0, 2}, 3, {0, 5}};
  {
    auto const staged =
        emmer::stage(context, emmer::view(columns, 2, 2), emmer::Access::read_write);
    emmer::fft(context, staged.view(), staged.view(), {.axes = {0}});
  }
  std::vector<std::complex<double>> const expected_bins{10, {-2, 2}, -2};
  for (int k = 0; k < 3; ++k) EXPECT_LT(std::abs(bins[k] - expected_bins[k]), 1e-14) << k;
  EXPECT_EQ(columns, (std::vector<std::complex<double>>{4, {0, 7}, -2, {0, -3}}));
}

TEST_F(Fft, TakesASubviewOfRank3) {
  Kokkos::View<Complex***, Kokkos::LayoutLeft, Memory> const whole("whole", 3, 4, 2);
  Kokkos::deep_copy(whole, Complex(1));
  auto const part = Kokkos::subview(whole, std::pair(1, 3), Kokkos::ALL, Kokkos::ALL);
  emmer::fft(context, part, part, {.axes = {0, -2}});
  std::vector<Complex> expected(24);
  for (int i = 0; i < 24; i += 3) expected[i] = 1;
  expected[1] = expected[13] = 8;
  EXPECT_EQ(to_host(whole), expected);
}

TEST_F(Fft, TakesEmptyViews) {
  Recorder const recorder;
  emmer::fft(context, Rows<Complex>(nullptr, 0, 8), Rows<Complex>(nullptr, 0, 8));
  emmer::ifft(context, Rows<Complex>(nullptr, 8, 0), Rows<Complex>(nullptr, 8, 0));
  emmer::rfft(context, Rows<float>(nullptr, 0, 8), Rows<Complex>(nullptr, 0, 5));
  emmer::rfft(context, Rows<float>(nullptr, 8, 0), Rows<Complex>(nullptr, 8, 0));
  emmer::irfft(context, Rows<Complex>(nullptr, 0, 5), Rows<float>(nullptr, 0, 9));
  EXPECT_TRUE(Recorder::kernels.empty());
}

TEST_F(Fft, SumsARealSignalOfLength0ToZero) {
  Rows<Complex> const sums("sums", 3, 1);
  Kokkos::deep_copy(sums, Complex(1));
  emmer::rfft(context, Rows<float>("none", 3, 0), sums);
  EXPECT_EQ(to_host(sums), std::vector<Complex>(3));
}

TEST(FftArguments, AreCheckedBeforeAnythingIsWritten) {
  using Matrix = Rows<Complex>;
  Matrix const a("a", 6, 8);
  Matrix const b("b", 6, 8);
  Kokkos::deep_copy(a, Complex(1));
  auto const fault = [&](Matrix const& in, Matrix const& out, emmer::Axes const& axes = {}) {
    return message_of([&] { emmer::fft(Space{}, in, out, {.axes = axes}); });
  };
  EXPECT_EQ(fault(a, Matrix("c", 6, 16)),
            "emmer::fft: the input is 6 x 8 but the output is 6 x 16; a spectrum cannot be longer "
            "than its signal's");
  EXPECT_EQ(fault(a, b, {2}), "emmer::fft: axis 2 is out of range for a View of rank 2");
  EXPECT_EQ(fault(a, b, {-3}), "emmer::fft: axis -3 is out of range for a View of rank 2");
  EXPECT_EQ(fault(a, b, {1, -1}), "emmer::fft: axis 1 is named twice");
  EXPECT_TRUE(contains(fault(a, b, emmer::Axes(std::vector<int>{})),
                       "emmer::fft: the list of axes is empty"));
  Kokkos::View<Complex**, Kokkos::LayoutStride, Memory> const folded(
      b.data(), Kokkos::LayoutStride(6, 4, 8, 1));
  EXPECT_EQ(
      message_of([&] { emmer::fft(Space{}, a, folded); }),
      "emmer::fft: the 6 x 8 elements of the output overlap each other, with strides of 4, 1");
  auto const overlap = fault(Matrix(b.data(), 5, 8), Matrix(b.data() + 8, 5, 8));
  EXPECT_TRUE(contains(overlap, "emmer::fft: the input (5 x 8 at "));
  EXPECT_TRUE(contains(overlap, ") overlap"));
  EXPECT_EQ(message_of([&] { emmer::ifft(Space{}, Matrix("c", 7, 8), b); }),
            "emmer::ifft: the input is 7 x 8 but the output is 6 x 8");
  EXPECT_EQ(message_of([] { return emmer::Axes{0, 1, 2, 3, 4, 5, 6, 7, 8}; }),
            "emmer::Axes: 9 axes were given, but 8 is the most");
  EXPECT_EQ(to_host(b), std::vector<Complex>(48));
}

TEST(FftSettings, AreCheckedBeforeAnythingIsWritten) {
  Rows<Complex> const data("data", 6, 8);
  Kokkos::deep_copy(data, Complex(1));
  auto const fault = [&](emmer::FftSettings const& settings) {
    emmer::Context context{Space{}};
    context.settings<emmer::FftSettings>() = settings;
    return message_of([&] { emmer::ifft(context, data, data); });
  };
  EXPECT_EQ(fault({.table_bytes = -1}),
            "emmer::ifft: FftSettings::table_bytes is -1, but must not be negative");
  EXPECT_EQ(fault({.gpu_team_threads = 0}),
            "emmer::ifft: FftSettings::gpu_team_threads is 0, but must be from 1 to 1024");
  EXPECT_TRUE(contains(fault({.gpu_interleaved_team_threads = 1025}), "team_threads is 1025"));
  EXPECT_EQ(to_host(data), std::vector<Complex>(48, Complex(1)));
}

TEST(FftArguments, OfRealTransformsMustHaveAHalfSpectrum) {
  Rows<float> const signals("signals", 6, 8);
  Rows<Complex> const spectra("spectra", 6, 5);
  EXPECT_EQ(message_of([&] { emmer::rfft(Space{}, signals, Rows<Complex>("whole", 6, 8)); }),
            "emmer::rfft: the real View is 6 x 8, so axis 1 of the complex one must have extent 5, "
            "but that is 6 x 8; a spectrum cannot be longer than its signal's");
  EXPECT_EQ(message_of([&] { emmer::irfft(Space{}, spectra, Rows<float>("long", 6, 10)); }),
            "emmer::irfft: the real View is 6 x 10, so axis 1 of the complex one must have extent "
            "6, but that is 6 x 5; a shorter spectrum needs the option `truncate`");
  EXPECT_EQ(
      message_of([&] { emmer::rfft(Space{}, signals, spectra, {.axes = {1, 0}}); }),
      "emmer::rfft: the real View is 6 x 8 and the complex one 6 x 5, which halves axis 1, but the "
      "halved axis is the last in `axes`, here 0; name axis 1 last");
  EXPECT_EQ(message_of([&] { emmer::rfft(Space{}, signals, Rows<Complex>("short", 5, 5)); }),
            "emmer::rfft: the input is 6 x 8 but the output is 5 x 5");
  EXPECT_EQ(message_of([&] { emmer::irfft(Space{}, spectra, signals, {.axes = {0, -2}}); }),
            "emmer::irfft: axis 0 is named twice");
  Rows<float> const alias(reinterpret_cast<float*>(spectra.data()), 6, 8);
  EXPECT_TRUE(contains(message_of([&] { emmer::rfft(Space{}, alias, spectra); }), ") overlap"));
  EXPECT_TRUE(contains(message_of([&] { emmer::irfft(Space{}, spectra, alias); }), ") overlap"));
}

// The rest are too slow for every run. Ask for them with --gtest_also_run_disabled_tests.

template <class T>
double distance_in_epsilons(std::vector<T> const& found, std::vector<T> const& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error += std::norm(std::complex<double>(exact(found[i]) - exact(expected[i])));
    size += std::norm(std::complex<double>(exact(expected[i])));
  }
  return std::sqrt(error / size) / std::numeric_limits<emmer::detail::RealOf<T>>::epsilon();
}

/// Element k of the DFT, summed in blocks that share their roots.
template <class T>
Exact one_bin(std::vector<T> const& x, Index k) {
  constexpr Index block = 4096;
  Index const length = std::ssize(x);
  std::vector<Exact> roots(block);
  for (Index n = 0; n < block; ++n) roots[n] = exact_root(n * k, length);
  Exact total;
  for (Index first = 0; first < length; first += block) {
    Exact sum;
    for (Index n = 0; n < std::min(block, length - first); ++n)
      sum += exact(x[first + n]) * roots[n];
    total += sum * exact_root(first * k, length);
  }
  return total;
}

/// Checks some bins of a real or complex signal's transform, and all of its round trip.
template <class T>
void check_very_long(Index length) {
  SCOPED_TRACE(testing::Message() << length << " elements of " << sizeof(T) << " bytes");
  using Real = emmer::detail::RealOf<T>;
  constexpr bool is_real = std::is_same_v<T, Real>;
  Index const bins = is_real ? length / 2 + 1 : length;
  auto const signal = random_numbers<T>(length, 1);
  auto const samples = to_device(signal);
  Array<Kokkos::complex<Real>> const spectrum("spectrum", bins);
  Array<T> const returned("returned", length);
  if constexpr (is_real) {
    emmer::rfft(Space{}, samples, spectrum);
    emmer::irfft(Space{}, spectrum, returned);
  } else {
    emmer::fft(Space{}, samples, spectrum);
    Kokkos::deep_copy(returned, spectrum);
    emmer::ifft(Space{}, returned, returned);
  }
  double const allowed = allowed_error({Kind::fft, {1, 1, 1, length}});
  EXPECT_LE(distance_in_epsilons(to_host(returned), signal), std::numbers::sqrt2 * allowed);

  // One bin's error may be a few times the mean.
  double const tolerance = 3 * allowed * std::numeric_limits<Real>::epsilon() * std::sqrt(length);
  auto const found = to_host(spectrum);
  for (Index const k : {Index{1}, bins / 7, bins / 2 + 4097, bins - 1})
    EXPECT_LE(std::abs(exact(found[k]) - one_bin(signal, k)), tolerance) << "bin " << k;
}

TEST(VeryLongFft, DISABLED_IsAccurate) {
  for (Index const length : {1 << 24, 10'000'000, 4'194'301}) {
    check_very_long<Kokkos::complex<float>>(length);
    check_very_long<Kokkos::complex<double>>(length);
    check_very_long<float>(length);
    check_very_long<double>(length);
  }
}

TEST(VeryLongFft, DISABLED_IsAccurateAt2To27) {
  check_very_long<Kokkos::complex<float>>(1 << 27);
  check_very_long<double>(1 << 27);
}

/// Prints the manual's table of relative L2 errors, in epsilons.
TEST_F(Fft, DISABLED_TabulatesItsErrorBesideFftws) {
  std::printf("| Length | float | FFTW | double | FFTW |\n|---|---|---|---|---|\n");
  for (int const length : {16, 64, 512, 4096, 1 << 15, 1 << 20, 1 << 22, 100, 1000, 2187, 30030,
                           1'000'000, 97, 1009, 10007, 65537, 2 * 46349, 1'000'003}) {
    FftCase const transform(Kind::fft, {length});
    transform.check_both_precisions(context);
    std::printf("| %d | %.2f | %.2f | %.2f | %.2f |\n", length, transform.error<float>(context),
                transform.error_of_fftw<float>().value_or(NAN), transform.error<double>(context),
                transform.error_of_fftw<double>().value_or(NAN));
  }
}

}  // namespace
}  // namespace test
