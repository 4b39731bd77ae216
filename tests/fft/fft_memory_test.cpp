// What transforms allocate, wait for and launch.

#include <algorithm>
#include <emmer/fft.hpp>
#include <functional>

#include "support/arrays.hpp"
#include "support/contracts.hpp"

namespace test {
namespace {

using Context = emmer::Context<Space>;
using Complex = Kokkos::complex<float>;
using emmer::Convolution;

template <class T>
using Rows = Kokkos::View<T**, Kokkos::LayoutRight, Memory>;

/// The arguments of every kind of call on one shape.
struct Data {
  std::size_t batch;
  std::size_t length;
  Rows<Complex> signals{"signals", batch, length};
  Rows<Complex> spectra{"spectra", batch, length};
  Rows<float> reals{"reals", batch, length};
  Rows<Complex> halves{spectra.data(), batch, length / 2 + 1};
  Array<Complex> filter{"filter", length};
  Array<float> real_filter{"real_filter", length};

  Index bytes() const { return static_cast<Index>(batch * length * sizeof(Complex)); }

  void transform(Context& context, emmer::FftOptions const& options = {}) const {
    emmer::fft(context, signals, spectra, options);
    emmer::ifft(context, signals, signals, options);
    emmer::rfft(context, reals, halves, options);
    emmer::irfft(context, halves, reals, options);
  }

  void convolve(Context& context, Convolution mode) const {
    emmer::convolve(context, signals, filter, spectra, mode);
    emmer::convolve(context, reals, real_filter, reals, mode);
  }

  void call_each(Context& context) const {
    transform(context);
    transform(context, {.axes = {0, 1}});
    convolve(context, Convolution::circular);
    convolve(context, Convolution::same);
    emmer::convolve(context, signals, signals, spectra, Convolution::circular);
  }
};

Index peak_bytes_of(std::function<void(Context&)> const& work) {
  Recorder const recorder;
  Context context;
  work(context);
  return Recorder::peak_bytes[Memory::name()];
}

/// Small tables, and on a CPU what stands for a team's scratch: some of each thread's cache.
Index fixed_bytes() {
  constexpr Index mebibyte = 1 << 20;
  return mebibyte * (emmer::detail::backend::is_gpu<Space> ? 1 : 1 + Space{}.concurrency());
}

template <class T>
void fill_randomly(T* data, std::size_t count) {
  Kokkos::deep_copy(Array<T>(data, count), to_device(random_numbers<T>(count, count)));
}

/// The lengths take each kind of plan.
class FftContracts : public testing::TestWithParam<std::size_t>, protected Data {
 protected:
  FftContracts() : Data{3, GetParam()} {
    fill_randomly(signals.data(), signals.size());
    fill_randomly(spectra.data(), spectra.size());
    fill_randomly(reals.data(), reals.size());
    fill_randomly(filter.data(), length);
    fill_randomly(real_filter.data(), length);
  }
};
INSTANTIATE_TEST_SUITE_P(, FftContracts, testing::Values(1, 8, 97, 512, 1000, 4099, 24576, 32768),
                         testing::PrintToStringParamName());

TEST_P(FftContracts, HoldForTransforms) {
  for (emmer::Axes const& axes : {emmer::Axes{1}, emmer::Axes{0, 1}}) {
    SCOPED_TRACE(std::to_string(axes.size()) + " axes");
    emmer::FftOptions const options{.axes = axes};
    expect_contracts("fft", {.kept = {signals}, .resumed = {spectra}},
                     [&](Context& on) { emmer::fft(on, signals, spectra, options); });
    if (length > 1) {
      expect_contracts("ifft in place", {.kept = {signals}},
                       [&](Context& on) { emmer::ifft(on, signals, signals, options); });
    }
    expect_contracts("rfft", {.kept = {reals}, .resumed = {halves}},
                     [&](Context& on) { emmer::rfft(on, reals, halves, options); });
    expect_contracts("irfft", {.kept = {halves}, .resumed = {reals}},
                     [&](Context& on) { emmer::irfft(on, halves, reals, options); });
  }
}

TEST_P(FftContracts, HoldForConvolutions) {
  for (Convolution const mode : {Convolution::circular, Convolution::same}) {
    expect_contracts("complex", {.kept = {signals, filter}, .resumed = {spectra}},
                     [&](Context& on) { emmer::convolve(on, signals, filter, spectra, mode); });
    expect_contracts("real, in place", {.kept = {reals, real_filter}},
                     [&](Context& on) { emmer::convolve(on, reals, real_filter, reals, mode); });
  }
  expect_contracts("a filter each", {.kept = {signals}, .resumed = {spectra}}, [&](Context& on) {
    emmer::convolve(on, signals, signals, spectra, Convolution::circular);
  });
}

TEST_P(FftContracts, HoldForShiftsAndFrequencies) {
  auto const bins =
      Kokkos::subview(real_filter, std::pair<std::size_t, std::size_t>(0, length / 2 + 1));
  expect_contracts("fftshift", {.kept = {signals}, .resumed = {spectra}},
                   [&](Context& on) { emmer::fftshift(on, signals, spectra); });
  expect_contracts("ifftshift in place", {.kept = {signals}},
                   [&](Context& on) { emmer::ifftshift(on, signals, signals); });
  expect_contracts("fftfreq", {.resumed = {real_filter}},
                   [&](Context& on) { emmer::fftfreq(on, real_filter); });
  expect_contracts("rfftfreq", {.resumed = {bins}},
                   [&](Context& on) { emmer::rfftfreq(on, length, bins); });
}

TEST(FftContractsOnSmallPlanes, HoldWithALongThirdAxis) {
  Kokkos::View<Complex***, Kokkos::LayoutRight, Memory> const volume("volume", 4099, 4, 4);
  fill_randomly(volume.data(), volume.size());
  expect_contracts("fft in place", {.kept = {volume}},
                   [&](Context& on) { emmer::fft(on, volume, volume, {.axes = {0, 1, 2}}); });
}

TEST(FftMemory, KindsOfCallCanTakeTurnsWithoutAllocatingOrWaiting) {
  for (std::size_t const length : {97, 1000, 32768}) {
    Data const data{6, length};
    Context context;
    data.call_each(context);
    Recorder const recorder;
    data.call_each(context);
    EXPECT_EQ(Recorder::allocations, std::vector<std::string>{}) << length;
    EXPECT_EQ(Recorder::frees, std::vector<std::string>{}) << length;
    EXPECT_EQ(Recorder::fences, std::vector<std::string>{}) << length;
  }
}

TEST(FftMemory, APlainInstanceKeepsNothing) {
  Data const data{6, 10007};
  Recorder const recorder;
  emmer::fft(Space{}, data.signals, data.spectra);
  emmer::irfft(Space{}, data.halves, data.reals, {.axes = {0, 1}});
  emmer::convolve(Space{}, data.signals, data.filter, data.spectra, Convolution::same);
  EXPECT_GT(Recorder::peak_bytes[Memory::name()], 0);
  EXPECT_EQ(Recorder::bytes_held[Memory::name()], 0);
}

TEST(FftMemory, ShortTransformsNeedOnlyTables) {
  for (std::size_t const length : {64, 1000, 1009, 2048}) {
    Data const data{(1 << 20) / length, length};
    EXPECT_LE(peak_bytes_of([&](Context& context) { data.transform(context); }), fixed_bytes())
        << length;
  }
}

TEST(FftMemory, OtherTransformsNeedOneCopyOfTheData) {
  for (std::size_t const length : {1 << 15, 100'000}) {
    Data const data{(1 << 20) / length, length};
    auto const tables = static_cast<Index>(3 * length * sizeof(Complex));
    EXPECT_LE(peak_bytes_of([&](Context& context) { data.transform(context); }),
              data.bytes() + tables + fixed_bytes())
        << length;
  }
  Data const plane{1024, 1024};
  EXPECT_LE(peak_bytes_of([&](Context& context) { plane.transform(context, {.axes = {0, 1}}); }),
            plane.bytes() + fixed_bytes());
}

TEST(FftMemory, LongPrimesNeedOnePaddedCopy) {
  Data const data{64, 10007};
  constexpr Index padded_bytes = 32768 * sizeof(Complex);
  EXPECT_LE(peak_bytes_of([&](Context& context) { data.transform(context); }),
            (64 + 4) * padded_bytes + fixed_bytes());
}

TEST(FftMemory, AShortConvolutionPassesOverTheDataOnce) {
  Data const data{2048, 512};
  for (Convolution const mode : {Convolution::circular, Convolution::same}) {
    EXPECT_LE(peak_bytes_of([&](Context& context) { data.convolve(context, mode); }),
              fixed_bytes());
    Context context;
    data.convolve(context, mode);
    Recorder const recorder;
    data.convolve(context, mode);
    // Each of the two calls may also transform its filter.
    EXPECT_LE(Recorder::kernels.size(), 4) << testing::PrintToString(Recorder::kernels);
  }
}

TEST(FftMemory, TablesStayWithinTheirBound) {
  constexpr Index bound = 256 << 10;
  Array<Complex> const storage("storage", 1300);
  auto const transform = [&](Context& context, Index length) {
    Array<Complex> const signal(storage.data(), length);
    emmer::fft(context, signal, signal);
  };
  Index one_call = 0;
  for (Index length = 1000; length < 1300; ++length) {
    one_call =
        std::max(one_call, peak_bytes_of([&](Context& context) { transform(context, length); }));
  }

  Recorder const recorder;
  Context context;
  context.settings<emmer::FftSettings>().table_bytes = bound;
  for (Index length = 1000; length < 1300; ++length) transform(context, length);
  EXPECT_LE(Recorder::peak_bytes[Memory::name()], bound + 2 * one_call);
  EXPECT_GT(std::ranges::count(Recorder::fences, "emmer::fft::drop_tables"), 0);
}

TEST(FftMemory, TheLatestCallsTablesOutliveAnyBound) {
  Data const data{101, 103};
  Context context;
  context.settings<emmer::FftSettings>().table_bytes = 0;
  emmer::fft(context, data.signals, data.spectra, {.axes = {0, 1}});
  Recorder const recorder;
  emmer::fft(context, data.signals, data.spectra, {.axes = {0, 1}});
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  EXPECT_EQ(Recorder::fences, std::vector<std::string>{});
}

template <class T>
auto repeating(T* element, std::size_t count) {
  return Kokkos::View<T*, Kokkos::LayoutStride, Memory>(element, Kokkos::LayoutStride(count, 0));
}

TEST(Transforms, RefuseToWriteThroughAStrideOfZero) {
  Data const data{1, 2};
  Context context;
  auto const complex = repeating(data.spectra.data(), 2);
  auto const real = repeating(data.reals.data(), 2);
  EXPECT_EQ(message_of([&] { emmer::fft(context, data.filter, complex); }),
            "emmer::fft: axis 0 of the output has a stride of 0, so its 2 elements overlap");
  for (std::string const& message :
       {message_of([&] { emmer::ifft(context, complex, complex); }),
        message_of([&] { emmer::rfft(context, data.real_filter, complex); }),
        message_of([&] { emmer::irfft(context, data.filter, real); }), message_of([&] {
          emmer::convolve(context, data.filter, data.filter, complex, Convolution::same);
        }),
        message_of([&] { emmer::fftshift(context, data.filter, complex); }),
        message_of([&] { emmer::fftfreq(context, real); })}) {
    EXPECT_TRUE(contains(message, "the output has a stride of 0"));
  }

  Kokkos::deep_copy(data.spectra, Complex(3, 0));
  emmer::fft(context, complex, data.filter);  // An input may repeat its elements.
  EXPECT_EQ(to_host(data.filter), (std::vector<Complex>{6, 0}));
}

}  // namespace
}  // namespace test
