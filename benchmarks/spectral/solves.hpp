#pragma once

// Poisson solves and cosine transforms of a box.

#include <emmer/fft.hpp>

#include "../fft/peers.hpp"
#include "box.hpp"

namespace bench {

/// A peer's pass over its spectrum. A CPU's task is a row, in a loop that the compiler vectorizes.
template <class Real>
struct MultiplySpectrum {
  Real* data;
  int rows;
  int bins;
  InverseLaplacian<Real> factor;

  KOKKOS_FUNCTION void operator()(Index task) const {
    auto const number = static_cast<unsigned>(task);
    unsigned const row = on_gpu ? number / bins : number;
    int const first = on_gpu ? static_cast<int>(number % bins) : 0;
    auto* const line = reinterpret_cast<Kokkos::complex<Real>*>(data) + Index{row} * bins;
    for (int k = first; k < (on_gpu ? first + 1 : bins); ++k)
      line[k] *= factor(row / rows, row % rows, k);
  }
};

enum class Form : std::uint8_t { right, left, in_place };

template <class Real>
struct Solve {
  Sides sides;
  int wall = -1;  ///< An axis that has them.
  Array<Real> in = random_array<Real>(points_of(sides));
  Array<Real> out = Array<Real>("out", points_of(sides));

  double with_peer(State& state, Planner<Real> const& plan) const {
    Sides const bins = half_spectrum_of(sides);
    Array<Real> const spectrum("spectrum", 2 * points_of(bins));
    Plan const forward =
        plan({Kind::rfft, 1, {sides.begin(), sides.end()}}, in.data(), spectrum.data());
    Plan const inverse =
        plan({Kind::irfft, 1, {sides.begin(), sides.end()}}, spectrum.data(), out.data());
    state.label = forward.remark.empty() ? inverse.remark : forward.remark;
    MultiplySpectrum<Real> multiply{spectrum.data(), static_cast<int>(bins[1]),
                                    static_cast<int>(bins[2]), factor()};
    multiply.factor.scale = 1 / static_cast<Real>(points_of(sides));
    return time(state, out, [&] {
      forward.run();
      Kokkos::parallel_for("multiply", Range(0, points_of(bins) / (on_gpu ? 1 : bins[2])),
                           multiply);
      inverse.run();
    });
  }

  double with_emmer(State& state, Form form = Form::right) const {
    emmer::Context<Space> const context;
    Array<Real> const& result = form == Form::in_place ? in : out;
    auto from = box_on<Real>(in.data(), sides);
    auto to = box_on<Real>(result.data(), sides);
    std::array<emmer::Basis, 3> bases{};
    if (wall >= 0) bases[wall] = emmer::Basis::dct2;
    emmer::SpectralOptions options{{0, 1, 2}, emmer::Bases(bases)};
    InverseLaplacian<Real> laplacian = factor();
    if (form == Form::left) {
      from = with_axes_reversed(from);
      to = with_axes_reversed(to);
      options.axes = {2, 1, 0};
      std::swap(laplacian.sides[0], laplacian.sides[2]);
    }
    return time(state, result,
                [&] { emmer::spectral_multiply(context, from, to, laplacian, options); });
  }

 private:
  InverseLaplacian<Real> factor() const {
    auto const period = [&](int axis) {
      return static_cast<int>(sides[axis]) * (axis == wall ? 2 : 1);
    };
    return {{period(0), period(1), period(2)}};
  }

  double time(State& state, Array<Real> const& result, std::function<void()> const& run) const {
    ProbeMode const mode{{wall == 0, wall == 1, wall == 2}};
    auto const fill = [&] { fill_random(in.data(), points_of(sides)); };
    fill();
    double const expected = -mode.in(box_on<Real>(in.data(), sides)) / ProbeMode::squared;
    auto const is_correct = [&] {
      return is_near<Real>(mode.in(box_on<Real>(result.data(), sides)), expected, points_of(sides));
    };
    return measure(state, {.bytes = 2.0 * points_of(sides) * sizeof(Real)},
                   {run, is_correct, [&] {
                      if (result.data() == in.data()) fill();
                    }});
  }
};

/// Of type 2 or 3, on all three axes.
struct Cosines {
  Sides sides;
  int type;
  Array<double> in = Array<double>("in", points_of(sides));
  Array<double> out = Array<double>("out", points_of(sides));

  double with_emmer(State& state) const {
    emmer::Context<Space> const context;
    auto const from = box_on<double>(in.data(), sides);
    auto const to = box_on<double>(out.data(), sides);
    return time(state, [&] { emmer::dct(context, from, to, {type, {0, 1, 2}}); });
  }

#ifdef EMMER_WITH_FFTW
  double with_fftw(State& state, double most_seconds) const {
    fftw_init_threads();
    fftw_plan_with_nthreads(Space{}.concurrency());
    fftw_set_timelimit(most_seconds);
    fftw_r2r_kind const kind = type == 2 ? FFTW_REDFT10 : FFTW_REDFT01;
    std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)> const plan(
        fftw_plan_r2r_3d(static_cast<int>(sides[0]), static_cast<int>(sides[1]),
                         static_cast<int>(sides[2]), in.data(), out.data(), kind, kind, kind,
                         FFTW_MEASURE),
        fftw_destroy_plan);
    return time(state, [&] { fftw_execute(plan.get()); });
  }
#endif

 private:
  double time(State& state, std::function<void()> const& run) const {
    fill_random(in.data(), points_of(sides));
    auto const is_correct = [&] {
      double const sum =
          ProbeMode{{true, true, true}}.in(box_on<double>((type == 2 ? in : out).data(), sides));
      double const coefficient =
          element_of(box_on<double>((type == 2 ? out : in).data(), sides), 3, 5, 7);
      return is_near<double>(type == 2 ? 8 * sum : sum / static_cast<double>(points_of(sides)),
                             coefficient, 64 * points_of(sides));
    };
    return measure(state, {.bytes = 16.0 * points_of(sides)}, {run, is_correct});
  }
};

}  // namespace bench
