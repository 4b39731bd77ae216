// The GPU's transforms, run on the host. Each wave width takes one precision, to halve the build.

#include "support/contracts.hpp"
#include "support/convolve_checks.hpp"
#include "support/emulated_gpu.hpp"
#include "support/fft_checks.hpp"

namespace test {
namespace {

using emmer::Convolution;

template <class Gpu>
class EmulatedFft : public testing::Test {
 protected:
  using Real = std::conditional_t<std::is_same_v<Gpu, Waves64>, float, double>;

  void check(Kind kind, std::vector<Index> const& extents, Arrangement const& arrangement = {},
             emmer::FftOptions const& options = {}) {
    FftCase(kind, extents, options).check<Real>(context_, arrangement);
  }

  void check_real_and_complex(ConvolveCase const& given) {
    check_convolve<Real>(context_, given);
    check_convolve<std::complex<Real>>(context_, given);
  }

  emmer::FftSettings& settings() { return context_.template settings<emmer::FftSettings>(); }

 private:
  emmer::Context<Gpu> context_;
};
using Gpus = testing::Types<Waves32, Waves64>;
TYPED_TEST_SUITE(EmulatedFft, Gpus, );

TYPED_TEST(EmulatedFft, IsAccurateAtPowersOfTwo) {
  for (Index length = 1; length <= 4096; length *= 2) {
    this->check(Kind::fft, {ragged_batch(length), length}, {.in_place = true});
    this->check(Kind::ifft, {ragged_batch(length), length}, {Layout::padded_right, Layout::left});
  }
}

TYPED_TEST(EmulatedFft, IsAccurateAtMixedAndPrimeLengths) {
  for (Index const length :
       {3, 5, 6, 7, 9, 11, 13, 15, 17, 34, 97, 100, 143, 360, 1000, 1009, 2187}) {
    this->check(Kind::fft, {ragged_batch(length), length}, {.poisoned = 2});
    this->check(Kind::ifft, {5, length}, {.in = Layout::left, .in_place = true});
  }
}

TYPED_TEST(EmulatedFft, IsAccurateWithEveryFormOfStage) {
  for (Index length = 1; length <= 150; ++length)
    this->check(Kind::fft, {3, length}, {Layout::strided});
  for (Index const length : {169, 196, 225, 243, 272, 288, 392, 432, 500, 576, 675, 1125, 1372})
    this->check(Kind::fft, {3, length}, {Layout::strided});
}

TYPED_TEST(EmulatedFft, IsAccurateWithWideRadices) {
  for (Index length = 18; length <= 150; ++length) this->check(Kind::fft, {3, length});
  // Each radix as a later stage, and then three and four stages.
  for (Index const radix : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 16, 17, 19, 23, 25})
    this->check(Kind::ifft, {7, 23 * radix}, {.in_place = true});
  for (Index const length : {33, 44, 76, 289, 875, 1715, 2 * 17 * 17}) {
    for (Kind const kind : every_kind) {
      this->check(kind, {ragged_batch(length), length}, {.in_place = true, .poisoned = 2});
      this->check(kind, {2, 3, length}, {Layout::padded_right}, {.norm = emmer::Norm::ortho});
    }
  }
}

/// Rows wait for their turn, elements go through in parts, and only half of the pairs are parked.
TYPED_TEST(EmulatedFft, IsAccurateWhereScratchIsShort) {
  for (Index const length : {2500, 4375, 4913, 5000, 6250, 6859, 8192, 8750})
    this->check(Kind::ifft, {2, length}, {.in_place = true});
  for (Index const length : {6750, 8192, 13122, 16384}) {
    for (Kind const kind : {Kind::rfft, Kind::irfft}) this->check(kind, {2, length});
  }
}

TYPED_TEST(EmulatedFft, IsAccurateAtShortRoughLengthsAndOddPowers) {
  for (Index const length :
       {17, 23, 58, 79, 87, 94, 109, 125, 243, 343, 625, 729, 2187, 2401, 3125}) {
    for (Kind const kind : every_kind) {
      this->check(kind, {ragged_batch(length), length}, {.in_place = true, .poisoned = 2});
      this->check(kind, {2, 3, length}, {Layout::padded_right}, {.norm = emmer::Norm::ortho});
    }
  }
}

TYPED_TEST(EmulatedFft, TakesInterleavedLengthsThatFillScratch) {
  for (Index const length : {2009, 2107, 4096, 6000})
    this->check(Kind::fft, {5, length}, {Layout::left});
}

TYPED_TEST(EmulatedFft, TakesAnyTeamSizeSetting) {
  for (int const threads : {1, 1000, 1024}) {
    this->settings().gpu_team_threads = this->settings().gpu_interleaved_team_threads = threads;
    for (Layout const layout : {Layout::right, Layout::left}) {
      this->check(Kind::fft, {1100, 6}, {layout});
      this->check(Kind::rfft, {70, 200}, {layout});
    }
  }
}

TYPED_TEST(EmulatedFft, IsAccurateInSeveralPasses) {
  for (Index const length : {1 << 14, 3 << 13, 17 << 10, 10007}) {
    this->check(Kind::fft, {2, length});
    this->check(Kind::ifft, {2, length}, {.in = Layout::left, .in_place = true});
  }
}

TYPED_TEST(EmulatedFft, TransformsRealData) {
  for (Kind const kind : {Kind::rfft, Kind::irfft}) {
    for (Index const length : {1, 2, 8, 15, 97, 202, 1000, 1024}) {
      this->check(kind, {ragged_batch(length), length}, {.poisoned = 1});
      this->check(kind, {5, length}, {Layout::padded_left, Layout::unaligned});
    }
    for (Index const length : {1 << 15, 10007}) this->check(kind, {2, length});
  }
}

TYPED_TEST(EmulatedFft, TransformsSeveralAxes) {
  for (Kind const kind : every_kind) {
    this->check(kind, {2, 16, 3, 10}, {Layout::padded_right}, {.axes = {3, 1}});
    this->check(kind, {19, 34}, {Layout::left}, {.axes = {-2, -1}, .norm = emmer::Norm::ortho});
  }
}

TYPED_TEST(EmulatedFft, Convolves) {
  for (Convolution const mode : every_mode) {
    this->check_real_and_complex({{11, 512}, 9, mode, Filters::shared, {.poisoned = 4}});
    this->check_real_and_complex({{2, 3, 97}, 30, mode, Filters::one_each, {Layout::left}});
  }
  for (Convolution const mode : {Convolution::full, Convolution::same, Convolution::valid})
    this->check_real_and_complex({{2, 24500}, 36, mode, Filters::one_each});
  this->check_real_and_complex({{3, 5}, 40, Convolution::valid});
  this->check_real_and_complex(
      {{2, 10007}, 5, Convolution::circular, Filters::shared, {.in_place = true}});
}

/// Both are refused before any element is touched, so the memory need not exist.
TYPED_TEST(EmulatedFft, NamesTheFunctionThatIsPastALimit) {
  using Complex = Kokkos::complex<typename TestFixture::Real>;
  using Matrix = Kokkos::View<Complex**, Kokkos::LayoutStride, Memory>;
  std::array<Complex, 2> elements;
  auto const fault = [&](std::size_t batch, std::size_t length) {
    Matrix const in(elements.data(), Kokkos::LayoutStride(batch, 0, length, 0));
    Matrix const out(&elements[1], Kokkos::LayoutStride(batch, length, length, 1));
    return message_of([&] { emmer::ifft(TypeParam{}, in, out); });
  };
  EXPECT_TRUE(contains(fault(1ULL << 45U, 12), "emmer::ifft: the batch needs"));
  EXPECT_TRUE(contains(fault(1, 1ULL << 50U), "emmer::ifft: a length of"));
}

TYPED_TEST(EmulatedFft, LeavesItsDataAloneWhenAnAllocationFails) {
  using Complex = Kokkos::complex<typename TestFixture::Real>;
  for (Index const length : {17, 64, 243, 289, 1009, 24576}) {
    auto const storage = to_device(random_numbers<Complex>(2 * length, 1));
    Kokkos::View<Complex**, Kokkos::LayoutRight, Memory> const data(storage.data(), 2, length);
    expect_contracts<TypeParam>(std::to_string(length), {.kept = {data}},
                                [&](auto& on) { emmer::fft(on, data, data, {.axes = {0, 1}}); });
  }
}

}  // namespace
}  // namespace test
