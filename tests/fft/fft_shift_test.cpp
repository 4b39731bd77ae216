// fftshift, fftfreq and their relatives.

#include <emmer/fft.hpp>

#include "support/fft_batches.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

TEST(FftFrequencies, AreNumPys) {
  auto const frequencies = [](Index length, double spacing) {
    Guarded<double> const out(std::vector<double>(length), {.start = 1, .stride = 3}, -7);
    emmer::fftfreq(Space{}, out.view(), spacing);
    return out.elements();
  };
  EXPECT_EQ(frequencies(4, 1), (std::vector<double>{0, 0.25, -0.5, -0.25}));
  EXPECT_EQ(frequencies(5, 0.1), (std::vector<double>{0, 2, 4, -4, -2}));
  EXPECT_EQ(frequencies(1, 1), std::vector<double>{0});
  EXPECT_EQ(frequencies(0, 1), std::vector<double>{});
}

TEST(FftFrequencies, OfARealTransformAreNotNegative) {
  emmer::Context context{Space{}};
  Array<float> const out("out", 3);
  emmer::rfftfreq(context, 4, out);
  EXPECT_EQ(to_host(out), (std::vector<float>{0, 0.25, 0.5}));
  emmer::rfftfreq(context, std::size_t{5}, out, 0.1);
  EXPECT_EQ(to_host(out), (std::vector<float>{0, 2, 4}));
}

TEST(FftFrequencies, RefuseWrongArguments) {
  Array<float> const out("out", 3);
  EXPECT_EQ(message_of([&] { emmer::rfftfreq(Space{}, 6, out); }),
            "emmer::rfftfreq: a length of 6 has 4 frequencies, but the output has 3");
  EXPECT_EQ(message_of([&] { emmer::rfftfreq(Space{}, -4, out); }),
            "emmer::rfftfreq: the length is -4");
  EXPECT_EQ(message_of([&] { emmer::fftfreq(Space{}, out, 0); }),
            "emmer::fftfreq: the spacing of the samples is 0");
  EXPECT_EQ(to_host(out), std::vector<float>(3));
}

TEST(FftShift, IsNumPys) {
  auto const bins = to_device<std::int16_t>({0, 1, 2, -2, -1});
  Array<std::int16_t> const centred("centred", 5);
  emmer::fftshift(Space{}, bins, centred);
  EXPECT_EQ(to_host(centred), (std::vector<std::int16_t>{-2, -1, 0, 1, 2}));
  emmer::ifftshift(Space{}, centred, centred);
  EXPECT_EQ(to_host(centred), to_host(bins));
}

void check_shift(Extents const& extents, emmer::Axes const& axes, Arrangement const& arrangement,
                 bool inverse) {
  SCOPED_TRACE(testing::Message() << testing::PrintToString(extents) << ", " << axes.size()
                                  << " axes, " << arrangement << ", inverse " << inverse);
  std::array<bool, 4> chosen{};
  chosen.fill(axes.size() == 0);
  for (int const axis : axes) chosen[(axis + 4) % 4] = true;
  Signal natural = random_signal(extents, false, 1);
  Signal centred = natural;
  for (Index i = 0; i < std::ssize(natural.values); ++i) {
    Index place = 0;
    Index stride = 1;
    for (int axis = 3; axis >= 0; stride *= extents[axis--])
      place += (i / stride + (chosen[axis] ? extents[axis] / 2 : 0)) % extents[axis] * stride;
    centred.values[place] = natural.values[i];
  }

  using Batch = DeviceBatch<Kokkos::complex<float>>;
  Batch const in({1, 1, 1, 1}, inverse ? centred : natural, {1}, arrangement.in, true);
  Batch const out = arrangement.in_place ? in : Batch({1, 1, 1, 1}, extents, arrangement.out);
  if (inverse) {
    emmer::ifftshift(Space{}, in.const_view(), out.view(), axes);
  } else {
    emmer::fftshift(Space{}, in.const_view(), out.view(), axes);
  }
  EXPECT_EQ(out.greatest_error(inverse ? natural : centred, {1}), 0);
  if (!arrangement.in_place) in.expect_unchanged();
}

TEST(FftShift, RotatesTheChosenAxesInAnyLayout) {
  for (Extents const& extents : std::vector<Extents>{{1, 1, 1, 1},
                                                     {2, 4, 6, 8},
                                                     {3, 4, 5, 6},
                                                     {5, 1, 2, 7},
                                                     {1, 1, 2, 2501},
                                                     {4100, 1, 1, 1}}) {
    for (emmer::Axes const& axes : std::vector<emmer::Axes>{{}, {0}, {-1}, {3, 1}, {0, 1, 2}}) {
      for (bool const inverse : {false, true}) {
        for (Layout const layout : {Layout::right, Layout::padded_left, Layout::strided}) {
          check_shift(extents, axes, {layout}, inverse);
          check_shift(extents, axes, {.in = layout, .in_place = true}, inverse);
        }
        check_shift(extents, axes, {Layout::left, Layout::right}, inverse);
      }
    }
  }
}

using Matrix = Kokkos::View<int**, Kokkos::LayoutRight, Memory>;

TEST(FftShift, NeedsACopyOnlyForAnOddLengthInPlace) {
  Matrix const a("a", 6, 7);
  Matrix const b("b", 6, 7);
  emmer::Context context{Space{}};
  Recorder const recorder;
  emmer::fftshift(context, a, b);
  emmer::fftshift(context, a, a, {0});
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  emmer::fftshift(context, a, a);
  emmer::ifftshift(context, a, a);
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{"emmer::context::workspace"});
  expect_our_labels(Recorder::kernels);
}

TEST(FftShift, RefusesWrongArguments) {
  Matrix const a("a", 6, 8);
  auto const fault = [&](Matrix const& in, Matrix const& out, emmer::Axes const& axes = {}) {
    return message_of([&] { emmer::fftshift(Space{}, in, out, axes); });
  };
  EXPECT_EQ(fault(a, Matrix("b", 8, 6)),
            "emmer::fftshift: the input is 6 x 8 but the output is 8 x 6");
  EXPECT_EQ(fault(a, a, {2}), "emmer::fftshift: axis 2 is out of range for a View of rank 2");
  EXPECT_EQ(message_of([&] { emmer::ifftshift(Space{}, a, a, {0, -2}); }),
            "emmer::ifftshift: axis 0 is named twice");
  EXPECT_TRUE(contains(fault(Matrix(a.data(), 5, 8), Matrix(a.data() + 8, 5, 8)), ") overlap"));
  EXPECT_EQ(fault(Matrix("b", 0, 8), Matrix("c", 0, 8)), "nothing was thrown");
}

}  // namespace
}  // namespace test
