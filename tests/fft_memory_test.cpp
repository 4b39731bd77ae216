// What transforms allocate, wait for and launch.

#include <algorithm>
#include <emmer/fft.hpp>
#include <functional>

#include "support/arrays.hpp"
#include "support/fft_instances.hpp"
#include "support/recorder.hpp"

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
  return mebibyte * (emmer::detail::arch::is_gpu<Space> ? 1 : 1 + Space{}.concurrency());
}

constexpr std::array<std::size_t, 8> sample_lengths{1, 8, 97, 512, 1000, 4099, 24576, 32768};

TEST(FftMemory, AWarmCallNeitherAllocatesNorWaits) {
  for (std::size_t const length : sample_lengths) {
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

TEST(FftMemory, KernelsAndAllocationsAreLabelled) {
  for (std::size_t const length : sample_lengths) {
    Data const data{6, length};
    Context context;
    Recorder const recorder;
    data.call_each(context);
    // A host backend copies tables with a kernel of Kokkos's own.
    std::erase_if(Recorder::kernels,
                  [](auto const& label) { return label.starts_with("Kokkos::"); });
    expect_our_labels(Recorder::kernels);
    expect_our_labels(Recorder::allocations);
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

}  // namespace
}  // namespace test
