// Cosine and sine transforms, truncation, real transforms in place, and spectral_multiply.

#include <emmer/fft.hpp>
#include <numbers>
#include <numeric>

#include "support/contracts.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"
#include "support/spectral_checks.hpp"

namespace test {
namespace {

using Context = emmer::Context<Space>;
using Complex = Kokkos::complex<double>;
using Field = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
using Spectrum = Kokkos::View<Complex***, Kokkos::LayoutRight, Memory>;

constexpr Basis fourier = Basis::fourier;
constexpr bool on_gpu = emmer::detail::backend::is_gpu<Space>;

class Spectral : public testing::Test {
 protected:
  /// Each type of data has one type of factor, since each pair is a kernel to compile.
  void check_multiply(MultiplyCase const& given, Arrangement const& arrangement = {}) {
    given.check<float, float>(context, arrangement);
    given.check<std::complex<float>, float>(context, arrangement);
    given.check<std::complex<double>, Complex>(context, arrangement);
    if (std::ranges::count(given.bases, fourier) > 0)
      given.check<double, Complex>(context, arrangement);
  }

  void check_complex_and_real(FourierCase given, Arrangement const& arrangement = {}) {
    given.check<std::complex<float>>(context, arrangement);
    given.check<std::complex<double>>(context, arrangement);
    Index& halved = given.kept[given.axes.back()];
    halved = std::min(halved, given.extents[given.axes.back()] / 2 + 1);
    given.check<float>(context, arrangement);
    given.check<double>(context, arrangement);
  }

  /// The accuracy contract, for rows of length n.
  template <class Real>
  void hold_to_fftw(Basis basis, Tensor const& input, Tensor const& expected) {
    Index const n = input.extents[1];
    CosineCase const given{basis, input.extents, {1}};
    double const error = epsilons<Real>(given.run<Real>(context, input), expected);
    double allowed = usual_error(n);
    if (auto const fftws = fftw_cosines<Real>(input, basis)) {
      double const peer = epsilons<Real>(*fftws, expected);
      ASSERT_LT(peer, 20) << "FFTW and the reference disagree";
      auto const points =
          emmer::detail::fourier::LineTransform::forward(basis, false, n, n).points();
      allowed = std::max(2.0, (emmer::detail::fourier::is_smooth(points) ? 2 : 3) * peer);
    }
    EXPECT_LE(error, allowed) << "basis " << static_cast<int>(basis) << ", length " << n << ", "
                              << sizeof(Real) << " bytes";
  }

  Context context{Space{}};
};

TEST_F(Spectral, RunsEachKernel) {
  CosineCase const cosines{Basis::dct2, {64, 48}, {1}};
  expect_kernels({on_gpu ? "fft::pipeline" : "fft::tapped_lanes"},
                 [&] { cosines.check<double>(context); });
  MultiplyCase const lines{{64, 48}, {1}, {fourier}};
  expect_kernels({on_gpu ? "fft::fused_pipeline" : "fft::fused_lanes"},
                 [&] { check_multiply(lines); });
  Index const planes = on_gpu ? 8 : 8 * Space{}.concurrency();
  FourierCase const box{{planes, 80, 80}, {planes, 80, 41}, {1, 2}};
  expect_kernels({on_gpu ? "fft::pipeline" : "fft::planes"}, [&] { box.check<double>(context); });
  CosineCase const prime{Basis::dct2, {3, 2 * 131}, {1}};
  expect_kernels({"fft::load_buffer", "fft::store_buffer"}, [&] { prime.check<double>(context); });
  MultiplyCase const unfused{{3, 2 * 131}, {1}, {fourier}};
  expect_kernels({"fft::multiply_spectrum"}, [&] { check_multiply(unfused); });
}

TEST_F(Spectral, CosinesAreAccurateAtEveryTypeAndLengthTo300) {
  for (Index n = 1; n <= 300 && !HasFailure(); ++n) {
    Tensor const input = random_tensor({n < 32 ? 35 : 5, n}, true, n);
    for (Basis const basis : every_cosine) {
      if (n == 1 && basis == Basis::dct1) continue;
      Tensor const expected = reference_cosines(input, 1, basis, false, Norm::backward);
      hold_to_fftw<float>(basis, input, expected);
      hold_to_fftw<double>(basis, input, expected);
    }
  }
}

TEST_F(Spectral, CosinesAreAccurateAtLongLengths) {
  for (Index const n : {1025, 2048, 2187, 4098}) {
    Tensor const input = random_tensor({n < 2100 ? 5 : 1, n}, true, n);
    for (Basis const basis : every_cosine) {
      Tensor const expected = reference_cosines(input, 1, basis, false, Norm::backward);
      hold_to_fftw<float>(basis, input, expected);
      hold_to_fftw<double>(basis, input, expected);
    }
  }
}

TEST_F(Spectral, CosinesTakeEveryNormDirectionAndLayout) {
  std::size_t turn = 0;
  for (Basis const basis : every_cosine) {
    for (Indices const& extents : {Indices{2, 16, 9}, {33, 2, 10}, {131, 3, 2}}) {
      for (Norm const norm : every_norm) {
        for (bool const inverse : {false, true}) {
          CosineCase const given{basis, extents, {2, 0}, inverse, norm};
          Arrangement const arrangement{every_layout[turn % 6], every_layout[turn / 7 % 6],
                                        turn % 5 == 0};
          ++turn;
          given.check<float>(context, arrangement);
          given.check<std::complex<double>>(context, arrangement);
        }
      }
    }
  }
}

/// The values are SciPy's, from its manual's definitions.
TEST_F(Spectral, CosinesHaveSciPysDefaults) {
  auto const data = to_device(std::vector{4.0, 3.0, 5.0, 10.0});
  emmer::dct(context, data, data, {.type = 1});
  std::vector const type_1{30.0, -8.0, 6.0, -2.0};
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(to_host(data)[k], type_1[k], 1e-14);

  auto const ones = to_device(std::vector(4, 1.0));
  emmer::dct(context, ones, data);
  EXPECT_NEAR(to_host(data)[0], 8, 1e-14);
  emmer::idct(context, data, data);
  EXPECT_NEAR(to_host(data)[3], 1, 1e-14);
}

TEST_F(Spectral, OrthoKeepsLengths) {
  for (Basis const basis : every_cosine) {
    Tensor const input = random_tensor({6, 7}, true, 1);
    Tensor const found =
        CosineCase{basis, input.extents, {0, 1}, false, Norm::ortho}.run<double>(context, input);
    EXPECT_NEAR(l2_norm(found.values) / l2_norm(input.values), 1, 1e-15) << static_cast<int>(basis);
  }
}

TEST_F(Spectral, ANaNStaysInItsLine) {
  for (Basis const basis : every_cosine) {
    for (Index const n : {8, 9, 131}) {
      Tensor input = random_tensor({n, 20}, true, 1);
      input.values[20 + 5] = not_a_number<double>();
      Tensor const found = CosineCase{basis, input.extents, {0}}.run<double>(context, input);
      for (std::size_t i = 0; i < found.values.size(); ++i)
        ASSERT_TRUE(i % 20 == 5 || !std::isnan(found.values[i].real())) << n;
    }
  }
}

TEST_F(Spectral, TruncatesToEveryExtent) {
  for (Index const n : {1, 2, 3, 8, 15, 17, 24}) {
    for (Index m = 0; m <= n; ++m) {
      check_complex_and_real({{19, n}, {19, m}, {1}, every_norm[m % 3]}, {every_layout[m % 6]});
      check_complex_and_real({{n, 5, n}, {m, 4, n - m}, {2, 1, 0}},
                             {every_layout[n % 6], every_layout[m % 6]});
    }
  }
}

TEST_F(Spectral, TruncatesBoxesAndLongLines) {
  check_complex_and_real({{48, 36, 24}, {32, 24, 8}, {0, 1, 2}});
  check_complex_and_real({{2, 24, 30, 18}, {2, 16, 30, 7}, {3, 2, 1}}, {Layout::left});
  check_complex_and_real({{3, 12288}, {3, 4096}, {1}});
  check_complex_and_real({{393, 262}, {262, 87}, {0, 1}});
}

TEST_F(Spectral, TransformsRealDataInPlace) {
  for (Index n = 1; n <= 70; ++n) {
    check_real_in_place<float>(context, {37, n}, {1}, Layout::right);
    check_real_in_place<double>(context, {n, 6, 5}, {2, 1, 0},
                                n % 2 == 0 ? Layout::left : Layout::padded_left);
  }
  for (Index const n : {128, 243, 262, 841, 1000, 1009, 2048, 4099, 6000, 16384, 20014, 1 << 17}) {
    check_real_in_place<double>(context, {n < 5000 ? 5 : 1, n}, {1}, Layout::right);
    check_real_in_place<float>(context, {2, n}, {0, 1}, Layout::unaligned);
  }
  check_real_in_place<double>(context, {40, 36, 48}, {0, 1, 2}, Layout::right);
}

TEST_F(Spectral, MultipliesAlongOneAxisInEveryBasis) {
  for (Index const n : {1, 2, 3, 4, 9, 16, 17, 30, 64, 131, 262}) {
    check_multiply({{21, n}, {1}, {fourier}}, {every_layout[n % 6]});
    for (Basis const basis : every_cosine) {
      if (n > 1 || basis != Basis::dct1)
        check_multiply({{n, 21}, {0}, {basis}},
                       {.in = every_layout[n % 6], .in_place = n % 2 == 0});
    }
  }
  check_multiply({{2, 20000}, {1}, {fourier}});
}

TEST_F(Spectral, SolvesBoxesWithWallsOnAnyAxis) {
  for (Layout const layout : {Layout::right, Layout::left, Layout::strided}) {
    check_multiply({{32, 20, 18}, {0, 1, 2}, {fourier, fourier, fourier}}, {layout});
    check_multiply({{9, 1, 7}, {2, 0, 1}, {fourier, fourier, fourier}}, {layout});
    for (int wall = 0; wall < 3; ++wall) {
      MultiplyCase given{{16, 24, 18}, {0, 1, 2}, {fourier, fourier, fourier}};
      given.bases[wall] = Basis::dct2;
      check_multiply(given, {.in = layout, .in_place = wall == 1});
    }
  }
}

/// Over 20 MiB, which a GPU takes plane by plane. A product of waves needs no long reference.
TEST_F(Spectral, SolvesALargeBoxPlaneByPlane) {
  Indices const n{on_gpu ? 200 : 50, 120, 128};
  std::vector<double> waves;
  for (Index i = 0; i < n[0] * n[1] * n[2]; ++i) {
    auto const angle = [&](Index index, int axis) {
      return 2 * std::numbers::pi * (index % n[axis]) / n[axis];
    };
    waves.push_back(
        std::cos(3 * angle(i / n[2] / n[1], 0) + 5 * angle(i / n[2], 1) + 7 * angle(i, 2)));
  }
  auto const in = to_device(waves);
  Field const factors("factors", n[0], n[1], n[2] / 2 + 1);
  Kokkos::deep_copy(Kokkos::subview(factors, 3, 5, 7), 2.5);
  Field const field(in.data(), n[0], n[1], n[2]);
  for (int repeat = 0; repeat < 2; ++repeat)
    emmer::spectral_multiply(context, field, field, factors, {.axes = {0, 1, 2}});
  auto const found = to_host(in);
  for (std::size_t i = 0; i < waves.size(); ++i) ASSERT_NEAR(found[i], 6.25 * waves[i], 1e-12) << i;
}

TEST_F(Spectral, AFactorOf1Copies) {
  auto const values = random_numbers<double>(6 * 5 * 8, 1);
  auto const in = to_device(values);
  Field const ones("ones", 6, 5, 5);
  Kokkos::deep_copy(ones, 1);
  Field const out("out", 6, 5, 8);
  emmer::spectral_multiply(context, Field(in.data(), 6, 5, 8), out, ones);
  auto const found = to_host(out);
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(found[i], values[i], 1e-15);
}

TEST_F(Spectral, TakesEightAxes) {
  Indices const extents{2, 3, 2, 4, 2, 3, 5, 4};
  for (Layout const layout : every_layout) {
    check_complex_and_real({extents, extents, {0, 1, 2, 3, 4, 5, 6, 7}}, {layout});
    check_complex_and_real({extents, extents, {3}}, {layout, Layout::padded_left});
    CosineCase{Basis::dst2, extents, {6, 0, 3, 2, 7}}.check<double>(context, {layout});
    check_multiply({extents, {7, 1, 3, 5}, {fourier, Basis::dst3, fourier, Basis::dct1}}, {layout});
  }
}

TEST_F(Spectral, ShiftsAndConvolvesAtRank8) {
  Indices const extents{2, 3, 2, 4, 2, 3, 2, 5};
  Tensor const input = random_tensor(extents, true, 1);
  MultiplyCase const last_axis{extents, {7}, {fourier}};
  Tensor const delayed =
      last_axis.expected(input, true, [](Indices const& i) { return exact_root(2 * i[7], 5); });
  auto const delay = to_device(std::vector{0.0, 0.0, 1.0});
  auto const convolved = result_of<double>(
      input, extents, {Layout::padded_right}, [&](auto const& in, auto const& out) {
        emmer::convolve(context, in, delay, out, emmer::Convolution::circular);
      });
  auto const shifted = result_of<double>(
      input, extents, {Layout::padded_left},
      [&](auto const& in, auto const& out) { emmer::fftshift(context, in, out, {7}); });
  EXPECT_LT(epsilons<double>(convolved, delayed), 4);
  EXPECT_LT(epsilons<double>(shifted, delayed), 0.01);
}

TEST_F(Spectral, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    Indices extents(1 + draw.below(5));
    Index room = 20'000;
    for (Index& extent : extents) room /= extent = draw.size(std::min<Index>(room / 2 + 1, 300));
    std::vector<int> axes(extents.size());
    std::iota(axes.begin(), axes.end(), 0);
    for (int& axis : axes) {
      int& other = axes[draw.below(std::ssize(axes))];
      if (draw.one_in(2)) std::swap(extents[axis], extents[other]);
      std::swap(axis, other);
    }
    axes.resize(1 + draw.below(std::ssize(axes)));
    Arrangement const arrangement{draw.one_of(every_layout), draw.one_of(every_layout),
                                  draw.one_in(3)};

    MultiplyCase multiply{extents, axes, {}};
    FourierCase truncated{extents, extents, axes, draw.one_of(every_norm)};
    for (int const axis : axes) {
      Basis const basis = draw.one_in(2) ? fourier : draw.one_of(every_cosine);
      multiply.bases.push_back(basis == Basis::dct1 && extents[axis] == 1 ? fourier : basis);
      if (draw.one_in(2)) truncated.kept[axis] = 1 + draw.below(extents[axis]);
    }
    check_multiply(multiply, arrangement);
    check_complex_and_real(truncated, arrangement);
  });
}

TEST(SpectralContracts, HoldOnKernelsAndThroughBuffers) {
  for (Index const n : {12, 131}) {
    auto const storage = to_device(random_numbers<double>(n * 6 * 16, 1));
    Field const field(storage.data(), n, 6, 16);
    Field const factors("factors", n, 6, 9);
    Kokkos::deep_copy(factors, 3);
    Spectrum const modes("modes", 8, 4, 5);
    emmer::FftOptions const truncating{.axes = {0, 1, 2}, .truncate = true};
    expect_contracts("dct", {.kept = {field}},
                     [&](Context& on) { emmer::dct(on, field, field, {.axes = {0, 1, 2}}); });
    expect_contracts("solve", {.kept = {field, factors}}, [&](Context& on) {
      emmer::spectral_multiply(on, field, field, factors,
                               {{0, 1, 2}, {Basis::dct2, fourier, fourier}});
    });
    expect_contracts("rfft", {.kept = {field}, .resumed = {modes}},
                     [&](Context& on) { emmer::rfft(on, field, modes, truncating); });
    expect_contracts("irfft", {.kept = {modes}, .resumed = {field}},
                     [&](Context& on) { emmer::irfft(on, modes, field, truncating); });
  }
}

TEST(SpectralMemory, StaysWithinItsLimits) {
  Index const fixed = (Index{1} << 20) * (on_gpu ? 1 : Space{}.concurrency());
  auto const workspace_of = [&](std::function<void(Context&)> const& call) {
    Context context;
    call(context);
    return static_cast<Index>(context.workspace_bytes()) - fixed;
  };
  for (Index const n : {128, 131}) {
    Spectrum const spectrum("spectrum", n, 96, 65);
    auto const bytes = static_cast<Index>(spectrum.size() * sizeof(Complex));
    auto const real = emmer::real_view(spectrum, 128);
    emmer::Axes const axes{0, 1, 2};
    EXPECT_LE(workspace_of([&](Context& on) { emmer::rfft(on, real, spectrum, {axes}); }),
              bytes / 10);
    EXPECT_LE(workspace_of([&](Context& on) { emmer::irfft(on, spectrum, real, {axes}); }),
              bytes / 10);
    EXPECT_LE(workspace_of([&](Context& on) { emmer::dct(on, real, real, {.axes = axes}); }),
              bytes / 10);
    Field const factors("factors", n, 96, 65);
    EXPECT_LE(workspace_of(
                  [&](Context& on) { emmer::spectral_multiply(on, real, real, factors, {axes}); }),
              bytes);
    Spectrum const modes("modes", 85, 64, 43);
    EXPECT_LE(workspace_of([&](Context& on) {
                emmer::irfft(on, modes, real, {.axes = axes, .truncate = true});
              }),
              bytes);
  }
}

TEST(RealView, IsPaddedAlongTheContiguousAxis) {
  auto const shape_of = [](auto const& view) {
    return Indices{view.extent_int(0), view.extent_int(1), static_cast<Index>(view.stride(0)),
                   static_cast<Index>(view.stride(1))};
  };
  Kokkos::View<Complex**, Kokkos::LayoutRight, Memory> const right("right", 4, 5);
  Kokkos::View<Complex const**, Kokkos::LayoutLeft, Memory> const left(right.data(), 4, 5);
  Kokkos::View<Complex**, Kokkos::LayoutStride, Memory> const strided(
      right.data(), Kokkos::LayoutStride(3, 1, 2, 7));
  EXPECT_EQ(shape_of(emmer::real_view(right, 9)), (Indices{4, 9, 10, 1}));
  EXPECT_EQ(shape_of(emmer::real_view(left, 6U)), (Indices{6, 5, 1, 8}));
  EXPECT_EQ(shape_of(emmer::real_view(strided, 4)), (Indices{4, 2, 1, 14}));
  static_assert(std::is_same_v<decltype(emmer::real_view(left, 6).data()), double const*>);
}

TEST(SpectralArguments, AreCheckedBeforeAnythingIsWritten) {
  Field const field("field", 6, 1, 8);
  Spectrum const spectrum("spectrum", 6, 1, 5);
  Kokkos::deep_copy(field, 1);
  Space const on;
  EXPECT_EQ(message_of([&] { emmer::dct(on, field, field, {.type = 5}); }),
            "emmer::dct: the type is 5, but must be from 1 to 4");
  EXPECT_EQ(message_of([&] { emmer::idst(on, field, field, {.type = 0}); }),
            "emmer::idst: the type is 0, but must be from 1 to 4");
  EXPECT_EQ(
      message_of([&] { emmer::idct(on, field, field, {.type = 1, .axes = {0, 1}}); }),
      "emmer::idct: a cosine transform of type 1 needs a length of 2 or more, but axis 1 has 1");
  EXPECT_TRUE(contains(message_of([&] { emmer::dst(on, field, Field("short", 6, 1, 7)); }),
                       "the output is 6 x 1 x 7"));

  auto const truncating = [&](Spectrum const& modes, bool truncate) {
    return message_of(
        [&] { emmer::irfft(on, modes, field, {.axes = {0, 2}, .truncate = truncate}); });
  };
  EXPECT_TRUE(
      contains(truncating(Spectrum("long", 7, 1, 5), true), "cannot be longer than its signal's"));
  EXPECT_TRUE(
      contains(truncating(Spectrum("long", 6, 1, 6), true), "cannot be longer than its signal's"));
  EXPECT_TRUE(
      contains(truncating(Spectrum("short", 5, 1, 5), false), "needs the option `truncate`"));
  EXPECT_TRUE(
      contains(truncating(Spectrum("short", 6, 1, 4), false), "needs the option `truncate`"));
  EXPECT_TRUE(contains(truncating(Spectrum("other", 6, 2, 5), true), "the input is 6 x 2 x 5 but"));

  Field const factors("factors", 6, 1, 5);
  auto const multiplying = [&](Field const& factor, emmer::SpectralOptions const& options) {
    return message_of([&] { emmer::spectral_multiply(on, field, field, factor, options); });
  };
  EXPECT_EQ(multiplying(factors, {{0, 2}, {fourier}}),
            "emmer::spectral_multiply: there must be one basis for each axis, but `bases` has 1 "
            "and `axes` has 2");
  EXPECT_EQ(multiplying(factors, {{0}}),
            "emmer::spectral_multiply: the factor is 6 x 1 x 5 but the spectrum is 4 x 1 x 8");
  EXPECT_TRUE(contains(multiplying(Field(field.data(), 6, 1, 5), {}), ") overlap"));
  DeviceTensor<double> const line(random_tensor({4}, true, 1), Layout::right);
  EXPECT_EQ(message_of([&] {
              emmer::spectral_multiply(on, line.view(), line.view(), Ramps<Complex>{},
                                       {{0}, {Basis::dct2}});
            }),
            "emmer::spectral_multiply: the factor is complex, but real data with no Fourier axis "
            "has a real spectrum");

  EXPECT_EQ(message_of([&] { emmer::real_view(spectrum, 10); }),
            "emmer::real_view: 10 reals need room for 6 complex elements, but the contiguous axis, "
            "2, has 5");
  EXPECT_EQ(message_of([&] { emmer::real_view(spectrum, -1); }),
            "emmer::real_view: the length is -1");
  EXPECT_TRUE(contains(
      message_of([&] { emmer::real_view(Kokkos::subview(spectrum, Kokkos::ALL, 0, 0), 4); }),
      "has no contiguous axis"));
  EXPECT_TRUE(contains(
      message_of(
          [&] { emmer::rfft(on, emmer::real_view(spectrum, 8), spectrum, {.axes = {2, 0}}); }),
      "emmer::rfft: in place, the halved axis must be the one that the real_view is padded along"));
  EXPECT_EQ(to_host(field), std::vector<double>(48, 1));
}

}  // namespace
}  // namespace test
