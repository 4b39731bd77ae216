#include <emmer/fft.hpp>
#include <emmer/views.hpp>

#include "support/fft_checks.hpp"

namespace test {
namespace {

template <class Real>
class Fft : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Fft, Precisions, );

TEST(ReferenceDft, MatchesTheDefinition) {
  std::vector<Exact> x;
  for (auto const z : random_numbers<std::complex<double>>(64, 1)) x.push_back(exact(z));
  auto const found = reference_dft(x, false);
  for (int k = 0; k < 64; ++k) {
    Exact sum;
    for (int n = 0; n < 64; ++n)
      sum += x[n] * std::polar(1.0L, -std::numbers::pi_v<long double> * (n * k % 64) / 32);
    EXPECT_LT(std::abs(found[k] - sum), 200 * std::numeric_limits<long double>::epsilon());
  }
}

TYPED_TEST(Fft, IsAccurateAtEveryLengthInBothLayouts) {
  for (Index length = 1; length <= 4096; length *= 2) {
    for (Layout const layout : {Layout::right, Layout::left}) {
      Index const batch =
          layout == Layout::left ? std::max<Index>(ragged_batch(length), 19) : ragged_batch(length);
      check_fft<TypeParam>(this->context, {.batch = batch, .length = length, .in = layout});
      check_fft<TypeParam>(
          this->context,
          {.batch = batch, .length = length, .in = layout, .inverse = true, .in_place = true});
    }
  }
}

TYPED_TEST(Fft, TakesPaddedStridedAndMixedLayouts) {
  for (Index length = 1; length <= 4096; length *= 2) {
    Index const batch = ragged_batch(length);
    check_fft<TypeParam>(
        this->context, {.batch = batch, .length = length, .in = Layout::padded, .in_place = true});
    check_fft<TypeParam>(
        this->context, {.batch = batch, .length = length, .in = Layout::strided, .inverse = true});
    check_fft<TypeParam>(this->context, {batch, length, Layout::left, Layout::right});
    check_fft<TypeParam>(this->context, {batch, length, Layout::right, Layout::left, true});
  }
}

TYPED_TEST(Fft, TransformsOneSignalOnAPlainInstance) {
  Space const space;
  for (Index length = 1; length <= 4096; length *= 2)
    check_fft<TypeParam>(space, {.batch = 1, .length = length});
}

TYPED_TEST(Fft, ScalesAsTheNormSays) {
  using Complex = Kokkos::complex<TypeParam>;
  using emmer::Norm;
  for (int const length : {4, 64, 1024}) {
    auto const ones = to_device(std::vector<Complex>(length, 1));
    Array<Complex> const out("out", length);
    auto const n = static_cast<TypeParam>(length);
    for (auto const& [norm, forward] :
         {std::pair(Norm::backward, n), {Norm::ortho, std::sqrt(n)}, {Norm::forward, 1}}) {
      emmer::fft(this->context, ones, out, {.norm = norm});
      EXPECT_EQ(to_host(out)[0], Complex(forward));
      emmer::ifft(this->context, ones, out, {.norm = norm});
      EXPECT_EQ(to_host(out)[0], Complex(n / forward));
    }
  }
}

TYPED_TEST(Fft, KeepsANaNFromItsNeighbours) {
  using Complex = Kokkos::complex<TypeParam>;
  for (int const length : {2, 32, 512}) {
    std::vector<Complex> signals(20UL * length, 1);
    signals[5UL * length] = not_a_number<Complex>();
    auto const storage = to_device(signals);
    Kokkos::View<Complex**, Kokkos::LayoutRight, Memory> const view(storage.data(), 20, length);
    emmer::fft(this->context, view, view);
    auto const found = to_host(storage);
    for (Index i = 0; i < std::ssize(found); ++i) {
      ASSERT_EQ(std::isnan(found[i].real() + found[i].imag()), i / length == 5) << i;
    }
  }
}

/// std::complex asks for less alignment than a GPU's wide loads do.
TYPED_TEST(Fft, TakesStdComplexAtItsOwnAlignment) {
  auto const reals = random_numbers<TypeParam>(2 * 64 + 1, 3);
  auto const shifted = to_device(reals);
  auto const aligned = to_device(std::vector<TypeParam>(reals.begin() + 1, reals.end()));
  Array<std::complex<TypeParam>> const a(
      reinterpret_cast<std::complex<TypeParam>*>(shifted.data() + 1), 64);
  Array<Kokkos::complex<TypeParam>> const b(
      reinterpret_cast<Kokkos::complex<TypeParam>*>(aligned.data()), 64);
  emmer::fft(this->context, a, a);
  emmer::fft(this->context, b, b);
  auto const found = to_host(shifted);
  EXPECT_EQ(std::vector<TypeParam>(found.begin() + 1, found.end()), to_host(aligned));
  EXPECT_NE(found, reals);
}

/// A plane wave over the chosen axes becomes one spike for each place on the others.
template <class Layout>
void check_plane_wave(emmer::Axes const& axes, std::array<bool, 4> const& chosen) {
  using Complex = Kokkos::complex<double>;
  constexpr std::array<int, 4> extents{4, 16, 2, 8};
  constexpr std::array<int, 4> wave{3, 5, 1, 2};
  Kokkos::View<Complex****, Layout, Memory> const whole("whole", 5, 17, 3, 9);
  auto const host = Kokkos::create_mirror_view(whole);
  auto const for_each_point = [&](auto const& visit) {
    for (int i = 0; i < 1024; ++i)
      visit(std::array<int, 4>{i / 256, i / 16 % 16, i / 8 % 2, i % 8});
  };
  auto const amplitude = [&](std::array<int, 4> const& at) {
    double sum = 1;
    for (int axis = 0; axis < 4; ++axis) sum += chosen[axis] ? 0 : (axis + 1) * at[axis];
    return sum;
  };
  for_each_point([&](std::array<int, 4> const& at) {
    double turns = 0;
    for (int axis = 0; axis < 4; ++axis)
      turns += chosen[axis] ? 1.0 * wave[axis] * at[axis] / extents[axis] : 0;
    host(at[0], at[1], at[2], at[3]) = std::polar(amplitude(at), 2 * std::numbers::pi * turns);
  });
  Kokkos::deep_copy(whole, host);

  auto const in =
      Kokkos::subview(whole, std::pair(0, 4), std::pair(0, 16), std::pair(0, 2), std::pair(0, 8));
  Kokkos::View<Complex****, Layout, Memory> const out("out", 4, 16, 2, 8);
  emmer::fft(Space{}, in, out, {.axes = axes, .norm = emmer::Norm::forward});
  auto const found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, out);
  for_each_point([&](std::array<int, 4> const& at) {
    bool spike = true;
    for (int axis = 0; axis < 4; ++axis) spike &= !chosen[axis] || at[axis] == wave[axis];
    ASSERT_LT(Kokkos::abs(found(at[0], at[1], at[2], at[3]) - (spike ? amplitude(at) : 0.0)),
              1e-12);
  });
}

TEST(FftAxes, TransformsTheChosenOnes) {
  check_plane_wave<Kokkos::LayoutRight>({}, {false, false, false, true});
  check_plane_wave<Kokkos::LayoutLeft>({}, {false, false, false, true});
  check_plane_wave<Kokkos::LayoutRight>({0, 1}, {true, true, false, false});
  check_plane_wave<Kokkos::LayoutLeft>({-3}, {false, true, false, false});
  check_plane_wave<Kokkos::LayoutLeft>({3, 1, 0, -2}, {true, true, true, true});
}

TEST(FftArguments, AreCheckedBeforeAnythingIsWritten) {
  using Matrix = Kokkos::View<Kokkos::complex<float>**, Kokkos::LayoutRight, Memory>;
  Matrix const a("a", 6, 8);
  Matrix const b("b", 6, 8);
  Kokkos::deep_copy(a, Kokkos::complex<float>(1));
  auto const fault = [&](auto const& in, auto const& out, emmer::Axes const& axes = {}) {
    return message_of([&] { emmer::fft(Space{}, in, out, {.axes = axes}); });
  };
  EXPECT_EQ(fault(a, Matrix("c", 6, 16)),
            "emmer::fft: the input is 6 x 8 but the output is 6 x 16");
  EXPECT_EQ(fault(a, b, {2}), "emmer::fft: axis 2 is out of range for a View of rank 2");
  EXPECT_TRUE(contains(fault(a, b, {-3}), "axis -3 is out of range"));
  EXPECT_TRUE(contains(fault(a, b, {1, -1}), "axis 1 is named twice"));
  EXPECT_TRUE(contains(fault(a, b, {1, 0}), "axis 0 has length 6"));
  EXPECT_TRUE(contains(fault(Matrix("c", 1, 8192), Matrix("d", 1, 8192)), "length 8192"));
  EXPECT_TRUE(contains(fault(Matrix(b.data(), 5, 8), Matrix(b.data() + 8, 5, 8)), "overlap"));
  EXPECT_TRUE(contains(message_of([] { return emmer::Axes{0, 1, 2, 3, 4}; }), "5 axes"));
  EXPECT_EQ(to_host(b), std::vector<Kokkos::complex<float>>(48));
  EXPECT_EQ(fault(Matrix("c", 0, 8), Matrix("d", 0, 8)), "nothing was thrown");
  EXPECT_EQ(fault(Matrix("c", 8, 0), Matrix("d", 8, 0)), "nothing was thrown");
}

}  // namespace
}  // namespace test
