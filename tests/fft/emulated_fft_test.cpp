// The GPU's transforms, run on the host. Each wave width takes one precision, to halve the build.

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/contracts.hpp"
#include "support/convolve_checks.hpp"
#include "support/emulated_gpu.hpp"
#include "support/fft_checks.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

using emmer::Convolution;
namespace fourier = emmer::detail::fourier;
namespace gpu = fourier::gpu;

template <class Gpu>
class EmulatedFft : public testing::Test {
 protected:
  using Real = std::conditional_t<std::is_same_v<Gpu, Waves64>, float, double>;

  void check(Kind kind, std::vector<Index> const& extents, Arrangement const& arrangement = {},
             emmer::FftOptions const& options = {}) {
    FftCase(kind, extents, options).check<Real>(context_, arrangement);
  }

  /// The same, where the transform must run on one of the kernels emmer::fft::*.
  void check_on(std::string const& kernel, Kind kind, std::vector<Index> const& extents,
                Arrangement const& arrangement = {}, emmer::FftOptions const& options = {}) {
    SCOPED_TRACE(testing::PrintToString(extents));
    expect_kernels({("fft::" + kernel).c_str()},
                   [&] { check(kind, extents, arrangement, options); });
  }

  void check_real_and_complex(ConvolveCase const& given) {
    check_convolve<Real>(context_, given);
    check_convolve<std::complex<Real>>(context_, given);
  }

  /// Checks each kind of transform with the mixed-radix kernel, in these stages and turns, whatever
  /// the costs say.
  void check_mixed_radix(std::vector<int> const& radices, int turns,
                         Layout layout = Layout::right) {
    using Complex = emmer::detail::Complex<Real>;
    Index const length = std::reduce(radices.begin(), radices.end(), 1, std::multiplies{});
    context_.release();
    gpu::MixedRadixShape const line{fourier::GridShape::of_line(length), layout == Layout::left};
    impose_layout<Complex, Complex>(line, radices, turns);
    impose_layout<Real, Complex>(line, radices, turns);
    impose_layout<Complex, Real>(line, radices, turns);
    for (Kind const kind : {Kind::ifft, Kind::rfft, Kind::irfft})
      check_on("mixed_radix", kind, {line.across ? 17 : 3, length},
               {.in = layout, .in_place = true, .poisoned = 1});
  }

  emmer::FftSettings& settings() { return context_.template settings<emmer::FftSettings>(); }

 private:
  template <class In, class Out>
  void impose_layout(gpu::MixedRadixShape const& line, std::vector<int> const& radices, int turns) {
    std::vector<int> forms(radices.size());
    std::ranges::transform(radices, forms.begin(), [](int radix) {
      return static_cast<int>(std::ranges::find(gpu::mixed_radices, radix) - gpu::mixed_radices);
    });
    auto& choice = const_cast<gpu::QuickestLayout<Real, In, Out>&>(
        gpu::selector_for<Real>(context_).template layout<In, Out>(line));
    choice.cost = 0;
    choice.layout = {gpu::kind_of<In, Out>, line, forms, gpu::mixed_radix_prime_pairs<Real>};
    choice.layout.rows.at_once = (choice.layout.rows.count + turns - 1) / turns;
    choice.layout.width = turns > 1 ? 1 : 2;
    choice.layout.team_size = 32;
  }

  emmer::Context<Gpu> context_;
};
using Gpus = testing::Types<Waves32, Waves64>;
TYPED_TEST_SUITE(EmulatedFft, Gpus, );

TYPED_TEST(EmulatedFft, IsAccurateAtPowersOfTwo) {
  for (Index length = 2; length <= 8192; length *= 2) {
    bool const is_compiled = length <= gpu::max_compiled_length<typename TestFixture::Real>;
    this->check_on(is_compiled ? "power_of_two" : "stockham", Kind::fft,
                   {ragged_batch(length), length}, {.in_place = true});
    this->check(Kind::ifft, {ragged_batch(length), length}, {Layout::padded_right, Layout::left});
  }
}

TYPED_TEST(EmulatedFft, IsAccurateAtRealPowersOfTwo) {
  for (Kind const kind : {Kind::rfft, Kind::irfft}) {
    for (Index length = 64; length <= 2 * gpu::max_compiled_length<typename TestFixture::Real>;
         length *= 2) {
      this->check_on("real_power_of_two", kind, {ragged_batch(length), length}, {.poisoned = 1});
      this->check(kind, {2, 2, length}, {Layout::padded_right}, {.norm = emmer::Norm::ortho});
    }
    this->check(kind, {ragged_batch(32), 32}, {.poisoned = 1});
    this->check(kind, {3, 256}, {Layout::unaligned});
    this->check(kind, {3, 256}, {Layout::right, Layout::unaligned});
  }
}

TYPED_TEST(EmulatedFft, TakesStridedAndInterleavedPowersOfTwoOnTheirKernel) {
  for (Kind const kind : every_kind) {
    bool const is_real = kind == Kind::rfft || kind == Kind::irfft;
    std::string const kernel = is_real ? "real_power_of_two" : "power_of_two";
    for (Index length = is_real ? 64 : 2; length <= (is_real ? 1024 : 256); length *= 2) {
      this->check_on(kernel, kind, {3, length}, {Layout::strided}, {.norm = emmer::Norm::ortho});
      this->check_on(kernel, kind, {length < 64 ? 131 : 35, length},
                     {.in = Layout::left, .in_place = true, .poisoned = 1});
      this->check_on(kernel, kind, {17, 2, length}, {Layout::padded_left});
    }
  }
  this->check_on("real_power_of_two", Kind::rfft, {3, 256}, {Layout::unaligned, Layout::right});
  this->check_on("real_power_of_two", Kind::irfft, {3, 256}, {Layout::right, Layout::unaligned});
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
    this->check(Kind::fft, {3, length}, {Layout::unaligned});
  for (Index const length : {169, 196, 225, 243, 272, 288, 392, 432, 500, 576, 675, 1125, 1372})
    this->check_on("stockham", Kind::fft, {3, length}, {Layout::unaligned});
}

TYPED_TEST(EmulatedFft, IsAccurateWithEachMixedRadixInEachStage) {
  for (int const radix : gpu::mixed_radices) {
    this->check_mixed_radix({radix, 11}, 1);
    this->check_mixed_radix({radix, 10}, 1, Layout::strided);
    this->check_mixed_radix({12, radix}, 1);
    this->check_mixed_radix({7, radix, 2}, 1);
    this->check_mixed_radix({radix, 3, 3}, 1, Layout::left);
    if (radix < gpu::least_radix_of_turns) continue;
    this->check_mixed_radix({radix, 14, 5}, 2);
    this->check_mixed_radix({radix, 3, 3}, 4);
  }
  this->check_mixed_radix({2, 3, 2, 2, 5}, 1);
}

TYPED_TEST(EmulatedFft, IsAccurateWithEachPrimeInTheLastMixedRadixStage) {
  for (int prime = 37; prime <= gpu::max_summed_prime; ++prime) {
    if (fourier::rough_part(prime) == prime) this->check_mixed_radix({2 + prime % 3, prime}, 1);
  }
  this->check_mixed_radix({11, 2, 43}, 1);
  this->check_mixed_radix({7, 3, 47}, 1, Layout::strided);
  this->check_mixed_radix({6, 41}, 1, Layout::left);
  this->check_mixed_radix({23, 2, 37}, 3);
  this->check_mixed_radix({20, 53}, 2);
}

TYPED_TEST(EmulatedFft, IsAccurateWithPrimesInStockhamsFirstStage) {
  for (Index const length : {17, 19, 31, 37, 47, 8 * 17, 3 * 61, 16 * 53})
    this->check_on("stockham", Kind::ifft, {3, length}, {Layout::unaligned});
  this->check_on("stockham", Kind::rfft, {5, 4 * 23}, {Layout::left});
}

TYPED_TEST(EmulatedFft, IsAccurateWithMixedRadices) {
  for (Index length = 18; length <= 150; ++length) {
    this->check(Kind::fft, {3, length});
    if (length % 4 != 0) this->check(every_kind[length % 4], {3, length});
  }
  for (Index const length : {33, 44, 76, 289, 841, 875, 1715, 2 * 17 * 17}) {
    for (Kind const kind : every_kind) {
      this->check(kind, {ragged_batch(length), length}, {.in_place = true, .poisoned = 2});
      this->check(kind, {2, 3, length}, {Layout::padded_right}, {.norm = emmer::Norm::ortho});
      this->check(kind, {37, length}, {Layout::padded_left});
    }
  }
}

/// Rows wait for their turn, elements go through in parts, and only half of the pairs are staged.
TYPED_TEST(EmulatedFft, IsAccurateWhereScratchIsShort) {
  for (Index const length : {2500, 4375, 4913, 5000, 6000, 6250, 6859, 8192, 8750, 10000})
    this->check(Kind::ifft, {2, length}, {.in_place = true});
  for (Index const length : {6750, 8192, 13122, 15625, 16384}) {
    for (Kind const kind : {Kind::rfft, Kind::irfft}) this->check(kind, {2, length});
  }
}

TYPED_TEST(EmulatedFft, IsAccurateAtShortRoughLengthsAndOddPowers) {
  for (Index const length :
       {17, 21, 23, 58, 79, 87, 94, 109, 125, 243, 343, 625, 729, 2187, 2401, 3125}) {
    for (Kind const kind : every_kind) {
      this->check(kind, {ragged_batch(length), length}, {.in_place = true, .poisoned = 2});
      this->check(kind, {2, 3, length}, {Layout::padded_right}, {.norm = emmer::Norm::ortho});
    }
  }
}

TYPED_TEST(EmulatedFft, TakesInterleavedLengthsThatFillScratch) {
  for (Index const length : {2009, 2107, 4096, 6000, 28 * 127, 64 * 89})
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
    this->check_on("multi_pass", Kind::ifft, {2, length}, {.in = Layout::left, .in_place = true});
  }
}

TYPED_TEST(EmulatedFft, IsAccurateWithBluesteinsAlgorithm) {
  for (Kind const kind : every_kind) {
    for (Index const length : {257, 2 * 509})
      this->check_on("bluestein", kind, {3, length}, {.poisoned = 1});
  }
}

TYPED_TEST(EmulatedFft, PostprocessesLongRealSignalsApart) {
  this->check_on("postprocess", Kind::rfft, {2, 1 << 15});
}

TYPED_TEST(EmulatedFft, TransformsRealData) {
  for (Kind const kind : {Kind::rfft, Kind::irfft}) {
    for (Index const length : {1, 2, 8, 15, 97, 202, 1000, 1024}) {
      this->check(kind, {ragged_batch(length), length}, {.poisoned = 1});
      this->check(kind, {5, length}, {Layout::padded_left, Layout::unaligned});
    }
    this->check(kind, {2, 10007});
  }
  this->check(Kind::irfft, {2, 1 << 15});
}

TYPED_TEST(EmulatedFft, TransformsSeveralAxes) {
  for (Kind const kind : every_kind) {
    this->check(kind, {2, 16, 3, 10}, {Layout::padded_right}, {.axes = {3, 1}});
    this->check(kind, {19, 34}, {Layout::left}, {.axes = {-2, -1}, .norm = emmer::Norm::ortho});
  }
}

TYPED_TEST(EmulatedFft, TransformsSmallGridsWhole) {
  for (auto const& [rows, columns] : std::vector<std::pair<Index, Index>>{
           {2, 2}, {8, 8}, {7, 29}, {18, 30}, {500, 3}, {3, 500}, {64, 64}, {80, 80}, {37, 8}}) {
    Index const batch = ragged_batch(rows * columns);
    this->check(Kind::fft, {batch, rows, columns}, {.poisoned = 1}, {.axes = {-2, -1}});
    this->check(Kind::ifft, {2, rows, columns}, {.in_place = true}, {.axes = {-1, -2}});
  }
  this->check_on("mixed_radix", Kind::fft, {5, 6, 8, 4}, {},
                 {.axes = {1, 2, 3}, .norm = emmer::Norm::ortho});
  this->check(Kind::ifft, {5, 6, 18, 4}, {.in_place = true}, {.axes = {0, 1, 2, 3}});
  this->check(Kind::fft, {6, 18, 4, 5}, {Layout::left}, {.axes = {0, 1, 3}});
  this->check(Kind::fft, {3, 8, 8}, {Layout::unaligned}, {.axes = {-2, -1}});
}

TYPED_TEST(EmulatedFft, Convolves) {
  for (Convolution const mode : every_mode) {
    expect_kernels({"fft::filter", "fft::convolve"}, [&] {
      this->check_real_and_complex({{11, 512}, 9, mode, Filters::shared, {.poisoned = 4}});
    });
    this->check_real_and_complex({{2, 3, 97}, 30, mode, Filters::one_each, {Layout::left}});
  }
  for (Convolution const mode : {Convolution::full, Convolution::same, Convolution::valid}) {
    expect_kernels({"fft::overlap_save"}, [&] {
      this->check_real_and_complex({{2, 24500}, 36, mode, Filters::one_each});
    });
  }
  this->check_real_and_complex({{3, 5}, 40, Convolution::valid});
  expect_kernels({"fft::unroll_filter", "fft::multi_pass"}, [&] {
    this->check_real_and_complex(
        {{2, 10007}, 5, Convolution::circular, Filters::shared, {.in_place = true}});
  });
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

TYPED_TEST(EmulatedFft, KeepsNoPlanThatAWarmCallWouldDrop) {
  using Complex = Kokkos::complex<typename TestFixture::Real>;
  for (Index const length : {64, 101, 289, 4 * 43, 1009, 10007, 24576}) {
    auto const data = to_device(random_numbers<Complex>(length, 1));
    emmer::Context<TypeParam> context;
    context.template settings<emmer::FftSettings>().table_bytes = 0;
    emmer::fft(context, data, data);
    Recorder const recorder;
    emmer::fft(context, data, data);
    EXPECT_EQ(Recorder::allocations, std::vector<std::string>{}) << length;
    EXPECT_EQ(Recorder::fences, std::vector<std::string>{}) << length;
  }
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
