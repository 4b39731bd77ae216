// Batched transforms against cuFFT or FFTW, and resident data against staged data.

#include <cmath>
#include <complex>
#include <emmer/fft.hpp>
#include <numbers>
#include <vector>

#include "data.hpp"
#include "harness.hpp"
#include "staging.hpp"

#ifdef EMMER_WITH_CUFFT
#include <cufft.h>
#endif
#ifdef EMMER_WITH_FFTW
#include <fftw3.h>
#endif

namespace bench {
namespace {

struct Shape {
  Index batch;
  Index length;
  bool inverse;
  bool interleaved = false;  ///< LayoutLeft

  Index size() const { return batch * length; }
  Index place(Index transform, Index n) const {
    return interleaved ? n * batch + transform : transform * length + n;
  }

  template <class Real>
  Work work() const {
    auto const elements = static_cast<double>(size());
    return {.bytes = 4 * elements * sizeof(Real), .flops = 5 * elements * std::log2(length)};
  }
};

/// Compares some outputs of the first, a middle and the last transform with the unscaled DFT.
template <class Real>
bool matches_dft(Shape const& shape, Real const* out) {
  for (Index const transform : {Index{0}, shape.batch / 2, shape.batch - 1}) {
    for (Index k = 0; k < shape.length; k += 1 + shape.length / 7) {
      std::complex<double> sum;
      for (Index n = 0; n < shape.length; ++n) {
        Index const i = 2 * shape.place(transform, n);
        double const turns =
            static_cast<double>(n * k % shape.length) / static_cast<double>(shape.length);
        sum += std::complex<double>(random_value<Real>(i), random_value<Real>(i + 1)) *
               std::polar(1.0, (shape.inverse ? 2 : -2) * std::numbers::pi * turns);
      }
      Real const* const found = out + 2 * shape.place(transform, k);
      double const tolerance = 100 * std::numeric_limits<Real>::epsilon() * std::sqrt(shape.length);
      if (!(std::abs(sum - std::complex<double>(found[0], found[1])) <= tolerance)) return false;
    }
  }
  return true;
}

template <class Real>
struct Problem {
  Shape shape;
  Array<Real> in = Array<Real>("in", 2 * shape.size());
  Array<Real> out = Array<Real>("out", 2 * shape.size());

  double time(State& state, std::function<void()> const& run) const {
    fill_random(in.data(), 2 * shape.size());  // Not earlier, since FFTW's planner overwrites it.
    return measure(state, shape.work<Real>(),
                   {run, [&] { return matches_dft(shape, on_host(out).data()); }});
  }
};

/// Unscaled in both directions, as the peers are.
template <class Real>
void transform(emmer::Context<Space>& context, Shape const& shape, Real const* in, Real* out) {
  using Complex = Kokkos::complex<Real>;
  Kokkos::LayoutStride const layout(shape.batch, shape.place(1, 0), shape.length,
                                    shape.place(0, 1));
  Kokkos::View<Complex const**, Kokkos::LayoutStride, Memory> const from(
      reinterpret_cast<Complex const*>(in), layout);
  Kokkos::View<Complex**, Kokkos::LayoutStride, Memory> const to(reinterpret_cast<Complex*>(out),
                                                                 layout);
  if (shape.inverse) {
    emmer::ifft(context, from, to, {.norm = emmer::Norm::forward});
  } else {
    emmer::fft(context, from, to);
  }
}

template <class Real>
double with_emmer(State& state, Shape const& shape) {
  Problem<Real> const problem{shape};
  emmer::Context context{Space{}};
  return problem.time(state,
                      [&] { transform(context, shape, problem.in.data(), problem.out.data()); });
}

#ifdef EMMER_WITH_CUFFT
template <class Real>
double with_cufft(State& state, Shape const& shape) {
  Problem<Real> const problem{shape};
  int length = static_cast<int>(shape.length);
  int const stride = static_cast<int>(shape.place(0, 1));
  int const distance = static_cast<int>(shape.place(1, 0));
  cufftHandle plan{};
  check_status(cufftPlanMany(&plan, 1, &length, &length, stride, distance, &length, stride,
                             distance, sizeof(Real) == 4 ? CUFFT_C2C : CUFFT_Z2Z,
                             static_cast<int>(shape.batch)));
  check_status(cufftSetStream(plan, Space{}.cuda_stream()));
  int const direction = shape.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
  double const seconds = problem.time(state, [&] {
    if constexpr (sizeof(Real) == 4) {
      cufftExecC2C(plan, reinterpret_cast<cufftComplex*>(problem.in.data()),
                   reinterpret_cast<cufftComplex*>(problem.out.data()), direction);
    } else {
      cufftExecZ2Z(plan, reinterpret_cast<cufftDoubleComplex*>(problem.in.data()),
                   reinterpret_cast<cufftDoubleComplex*>(problem.out.data()), direction);
    }
  });
  cufftDestroy(plan);
  return seconds;
}
#endif

#ifdef EMMER_WITH_FFTW
template <class Real>
struct Fftw;
template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  static constexpr auto init_threads = fftwf_init_threads;
  static constexpr auto plan_with_nthreads = fftwf_plan_with_nthreads;
  static constexpr auto plan_many_dft = fftwf_plan_many_dft;
  static constexpr auto execute = fftwf_execute;
  static constexpr auto destroy_plan = fftwf_destroy_plan;
};
template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  static constexpr auto init_threads = fftw_init_threads;
  static constexpr auto plan_with_nthreads = fftw_plan_with_nthreads;
  static constexpr auto plan_many_dft = fftw_plan_many_dft;
  static constexpr auto execute = fftw_execute;
  static constexpr auto destroy_plan = fftw_destroy_plan;
};

template <class Real>
double with_fftw(State& state, Shape const& shape) {
  using Api = Fftw<Real>;
  Problem<Real> const problem{shape};
  int const length = static_cast<int>(shape.length);
  int const stride = static_cast<int>(shape.place(0, 1));
  int const distance = static_cast<int>(shape.place(1, 0));
  Api::init_threads();
  Api::plan_with_nthreads(Space{}.concurrency());
  auto* const plan = Api::plan_many_dft(
      1, &length, static_cast<int>(shape.batch),
      reinterpret_cast<typename Api::Complex*>(problem.in.data()), nullptr, stride, distance,
      reinterpret_cast<typename Api::Complex*>(problem.out.data()), nullptr, stride, distance,
      shape.inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE);
  double const seconds = problem.time(state, [&] { Api::execute(plan); });
  Api::destroy_plan(plan);
  state.counters["threads"] = Space{}.concurrency();
  return seconds;
}
#endif

template <class Real>
void add_transform(Shape const& shape) {
  std::vector<Row> rows;
#ifdef EMMER_WITH_CUFFT
  rows.push_back(
      {"cuFFT", Role::peer, [=](State& state) { return with_cufft<Real>(state, shape); }});
#endif
#ifdef EMMER_WITH_FFTW
  rows.push_back({"FFTW", Role::peer, [=](State& state) { return with_fftw<Real>(state, shape); }});
#endif
  rows.push_back(
      {"emmer", Role::ours, [=](State& state) { return with_emmer<Real>(state, shape); }});
  add_case((shape.inverse ? "ifft/" : "fft/") + precision_name<Real>() +
               (shape.interleaved ? "/left/" : "/right/") + size_name(shape.size()) + "/" +
               std::to_string(shape.length),
           rows);
}

double staged(State& state, Shape const& shape) {
  std::vector<float> in(2 * shape.size());
  std::vector<float> out(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = random_value<float>(i);
  emmer::Context context{Space{}};
  return measure_staged(
      state, shape.work<float>(), in, out,
      [&](auto const& from, auto const& to) { transform(context, shape, from.data(), to.data()); },
      [&] { return matches_dft(shape, out.data()); });
}

}  // namespace

void add_cases(Options const& options) {
  // 2^16 elements stay in a CPU's cache.
  std::vector<Index> sizes{1 << 16, 1 << 20, 1 << 22, 1 << 24, 20'000'000};
  if (!options.sizes.empty()) sizes = options.sizes;
  std::vector<Index> const lengths =
      options.lengths.empty() ? std::vector<Index>{64, 512, 4096} : options.lengths;

  for (Index const size : sizes) {
    for (Index const length : lengths) {
      for (bool const inverse : {false, true}) {
        Shape const shape{std::max<Index>(size / length, 1), length, inverse};
        add_transform<float>(shape);
        add_transform<double>(shape);
      }
      if (!options.sizes.empty() || size == 1 << 24)
        add_transform<float>({std::max<Index>(size / length, 1), length, false, true});
    }
    Shape const shape{std::max<Index>(size / 512, 1), 512, false};
    add_case(
        "staging/fft/" + size_name(shape.size()),
        {{"resident", Role::peer, [=](State& state) { return with_emmer<float>(state, shape); }},
         {"staged", Role::ours, [=](State& state) { return staged(state, shape); }}});
  }
}

}  // namespace bench
