// The GPU's pipeline kernel and buffered steps, run on the host. The emulated device is small, so
// its boxes of a few hundred KiB go plane by plane.

#include "support/contracts.hpp"
#include "support/emulated_gpu.hpp"
#include "support/kernels.hpp"
#include "support/spectral_checks.hpp"

namespace test {
namespace {

template <class Gpu>
class EmulatedSpectral : public testing::Test {
 protected:
  using Real = std::conditional_t<std::is_same_v<Gpu, Waves64>, float, double>;
  using Complex = std::complex<Real>;

  /// The kernels that `work` launches, less "emmer::fft::".
  std::vector<std::string> launches_of(std::function<void()> const& work) {
    Recorder const recorder;
    work();
    std::vector<std::string> names;
    for (std::string const& label : Recorder::kernels) {
      if (label.starts_with("emmer::fft::")) names.push_back(label.substr(12));
    }
    return names;
  }

  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64>;
TYPED_TEST_SUITE(EmulatedSpectral, Gpus, );

using Names = std::vector<std::string>;
constexpr Basis fourier = Basis::fourier;

TYPED_TEST(EmulatedSpectral, TransformsCosinesOfEveryTypeAndShortLength) {
  using Real = typename TestFixture::Real;
  for (Basis const basis : every_cosine) {
    for (Index n = basis == Basis::dct1 ? 2 : 1; n <= 40; ++n) {
      CosineCase const given{basis, {5, n}, {1}, n % 2 == 0, every_norm[n % 3]};
      given.check<Real>(this->context, {.in = every_layout[n % 6], .in_place = n % 4 == 0});
    }
    CosineCase{basis, {5, 12, 6}, {0, 1, 2}, true, Norm::ortho}.check<std::complex<Real>>(
        this->context);
  }
}

TYPED_TEST(EmulatedSpectral, RunsEachRadixInEachStageAndDirection) {
  using Complex = typename TestFixture::Complex;
  for (Index radix = 1; radix <= 16; ++radix) {
    for (Index const n : {radix, radix * radix, 16 * radix, 7 * 11 * radix}) {
      MultiplyCase const given{{3, n}, {1}, {fourier}};
      auto const work = [&] { given.check<Complex, Kokkos::complex<float>>(this->context); };
      EXPECT_EQ(this->launches_of(work), Names{"fused_pipeline"}) << n;
    }
  }
}

TYPED_TEST(EmulatedSpectral, SolvesASmallBoxInOneLaunch) {
  using Real = typename TestFixture::Real;
  for (Layout const layout : {Layout::right, Layout::left, Layout::padded_right, Layout::strided}) {
    MultiplyCase const solve{{12, 10, 16}, {0, 1, 2}, {fourier, fourier, fourier}};
    EXPECT_EQ(this->launches_of(
                  [&] { solve.check<Real, Kokkos::complex<float>>(this->context, {layout}); }),
              Names{"fused_pipeline"});
    FourierCase const box{{12, 10, 16}, {12, 10, 9}, {0, 1, 2}};
    EXPECT_EQ(this->launches_of([&] { box.check<Real>(this->context, {layout}); }),
              Names(2, "pipeline"));
  }
}

TYPED_TEST(EmulatedSpectral, TakesTwoAxesOfALargeBoxInOneLaunch) {
  using Real = typename TestFixture::Real;
  MultiplyCase const solve{{45, 40, 72}, {0, 1, 2}, {fourier, fourier, fourier}};
  EXPECT_EQ(this->launches_of([&] {
    solve.check<Real, Kokkos::complex<float>>(this->context, {.in_place = true});
  }),
            (Names{"pipeline", "fused_pipeline", "pipeline"}));
  MultiplyCase const batch{{59, 30, 72}, {1, 2}, {Basis::dct2, fourier}};
  EXPECT_EQ(this->launches_of([&] { batch.check<Real, float>(this->context); }),
            Names{"fused_pipeline"});
  FourierCase const dealiased{{48, 48, 48}, {32, 32, 16}, {0, 1, 2}};
  EXPECT_EQ(this->launches_of([&] { dealiased.check<Real>(this->context); }), Names(4, "pipeline"));
}

TYPED_TEST(EmulatedSpectral, MultipliesInEveryBasis) {
  using Real = typename TestFixture::Real;
  for (Basis const basis : every_cosine) {
    for (Index const n : {2, 7, 9, 12}) {
      MultiplyCase const line{{n, 5}, {0}, {basis}};
      expect_kernels({"fft::fused_pipeline"}, [&] { line.check<Real, float>(this->context); });
      MultiplyCase{{n, 6}, {1, 0}, {fourier, basis}}.check<Real, float>(this->context);
      MultiplyCase{{3, n}, {0, 1}, {fourier, basis}}.check<Real, Kokkos::complex<float>>(
          this->context);
      line.check<std::complex<Real>, Kokkos::complex<float>>(this->context, {.in_place = true});
    }
  }
  for (Index n = 1; n <= 20; ++n)
    MultiplyCase{{3, n}, {1}, {fourier}}.check<Real, Kokkos::complex<float>>(this->context,
                                                                             {every_layout[n % 6]});
}

TYPED_TEST(EmulatedSpectral, Truncates) {
  using Real = typename TestFixture::Real;
  for (Index const n : {1, 2, 9, 12, 17}) {
    for (Index m = 0; m <= n; ++m) {
      FourierCase{{5, n}, {5, m}, {1}}.check<std::complex<Real>>(this->context,
                                                                 {every_layout[m % 6]});
      FourierCase{{n, n}, {m, m / 2 + 1}, {0, 1}}.check<Real>(this->context);
    }
  }
}

TYPED_TEST(EmulatedSpectral, BuffersLongLinesAndLargePrimes) {
  using Real = typename TestFixture::Real;
  for (Basis const basis : every_cosine) {
    for (Index const n : {3 * 31, 2 * 47}) {
      CosineCase const given{basis, {n, 6}, {0}, false, Norm::ortho};
      expect_kernels({"fft::load_buffer", "fft::store_buffer"},
                     [&] { given.check<Real>(this->context); });
    }
  }
  FourierCase{{2, 12288}, {2, 4096}, {1}}.check<Real>(this->context);
  MultiplyCase const solve{{17, 19}, {0, 1}, {fourier, fourier}};
  expect_kernels({"fft::multiply_spectrum", "fft::stockham"},
                 [&] { solve.check<Real, float>(this->context); });
}

TYPED_TEST(EmulatedSpectral, TransformsRealDataInPlace) {
  using Real = typename TestFixture::Real;
  for (Index const n : {1, 2, 7, 12, 34, 64, 97, 100, 256, 841, 1018, 4099, 20000})
    check_real_in_place<Real>(this->context, {n > 1000 ? 2 : 7, n}, {1}, Layout::right);
  check_real_in_place<Real>(this->context, {10, 6, 15}, {2, 1, 0}, Layout::padded_left);
  check_real_in_place<Real>(this->context, {96, 30, 32}, {0, 1, 2}, Layout::right);
}

TYPED_TEST(EmulatedSpectral, TakesEightAxes) {
  using Real = typename TestFixture::Real;
  Indices const extents{2, 3, 2, 4, 2, 3, 2, 4};
  for (Layout const layout : {Layout::right, Layout::padded_left}) {
    FourierCase{extents, extents, {0, 1, 2, 3, 4, 5, 6, 7}}.check<std::complex<Real>>(this->context,
                                                                                      {layout});
    MultiplyCase{extents, {7, 1, 3}, {fourier, Basis::dst3, fourier}}.check<Real, float>(
        this->context, {layout});
  }
}

TYPED_TEST(EmulatedSpectral, KeepsTheContracts) {
  using Real = typename TestFixture::Real;
  for (Index const n : {12, 17}) {
    DeviceTensor<Real> const field(random_tensor({n, 6, n}, true, 1), Layout::right);
    auto const data = field.view();
    expect_contracts<TypeParam>("solve", {.kept = {data}}, [&](auto& on) {
      emmer::spectral_multiply(on, data, data, Ramps<float>{},
                               {{0, 1, 2}, {Basis::dct2, fourier, fourier}});
    });
  }
}

}  // namespace
}  // namespace test
