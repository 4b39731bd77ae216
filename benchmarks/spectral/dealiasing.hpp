#pragma once

// Transforms between n x n x n/2 modes and a grid 3/2 times as fine, alone and in a solver's step.

#include <emmer/fft.hpp>

#include "../../examples/navier_stokes.hpp"
#include "../fft/peers.hpp"
#include "box.hpp"

namespace bench {

/// A peer's, which need the whole spectrum of the fine grid. They are planned at their first use.
struct PaddedTransforms {
  static inline Planner<double> planner;

  int spectrum_side;
  int spectrum_bins;
  mutable Plan inverse = {};
  mutable Plan forward = {};

  explicit PaddedTransforms(int n)
      : spectrum_side(3 * n / 2), spectrum_bins(spectrum_side / 2 + 1) {}

  void to_grid(flow::Spectra const& modes, flow::Fields const& fine) const {
    run(inverse, Kind::irfft, fine.extent_int(0), reinterpret_cast<double*>(modes.data()),
        fine.data());
  }

  void to_modes(flow::Fields const& fine, flow::Spectra const& modes) const {
    run(forward, Kind::rfft, fine.extent_int(0), fine.data(),
        reinterpret_cast<double*>(modes.data()));
  }

 private:
  void run(Plan& plan, Kind kind, Index batch, double* in, double* out) const {
    if (!plan.run) {
      Shape const shape{kind, batch, std::vector<Index>(3, spectrum_side)};
      Array<double> const input(in, shape.reals_of(shape.in()));
      Array<double> const saved("saved", input.size());
      Kokkos::deep_copy(saved, input);
      plan = planner(shape, in, out);
      Kokkos::deep_copy(input, saved);
    }
    plan.run();
  }
};

/// Pads or crops. Each of `to` is written.
inline void copy_modes(flow::Spectra const& from, flow::Spectra const& to) {
  int const limit = std::min(from.extent_int(3), to.extent_int(3));
  Kokkos::parallel_for(
      "copy_modes", flow::modes_of(to), KOKKOS_LAMBDA(int number) {
        auto const k = flow::Mode::of(to, number);
        to.data()[number] = k.is_below(limit) ? k.in(from, 0) : flow::Complex{};
      });
}

/// To the fine grid and back.
template <class Transforms>
double time_round_trip(State& state, int n) {
  Transforms const transforms(n);
  int const side = transforms.spectrum_side;
  flow::Spectra const modes("modes", 1, n, n, n / 2);
  flow::Spectra const returned("returned", 1, n, n, n / 2);
  flow::Spectra const padded("padded", side > n ? 1 : 0, side, side, transforms.spectrum_bins);
  flow::Fields const fine("fine", 1, 3 * n / 2, 3 * n / 2, 3 * n / 2);
  fill_random(reinterpret_cast<double*>(modes.data()), 2 * static_cast<Index>(modes.size()));
  auto const run = [&] {
    if (side > n) copy_modes(modes, padded);
    transforms.to_grid(side > n ? padded : modes, fine);
    transforms.to_modes(fine, side > n ? padded : returned);
    if (side > n) copy_modes(padded, returned);
  };
  auto const is_correct = [&] {
    auto const mode_of = [&](flow::Spectra const& spectra) {
      return element_of(box_on<flow::Complex>(spectra.data(), {n, n, n / 2}), n - 3, 5, 7);
    };
    return Kokkos::abs(mode_of(returned) / static_cast<double>(fine.size()) - mode_of(modes)) <
           1e-13;
  };
  return measure(state, {.bytes = 2 * (16.0 * modes.size() + 8.0 * fine.size())},
                 {run, is_correct});
}

/// One Runge-Kutta step of the Taylor-Green vortex. Only the transforms differ between the rows.
template <class Transforms>
double time_vortex_step(State& state, int n) {
  constexpr double time_step = 0.005;
  flow::Solver<Transforms> solver(n, 0);
  // Without viscosity, the mean square vorticity starts as 3/4 (1 + 5 t^2 / 48).
  auto const is_correct = [&] {
    double const growth = solver.mean_square_vorticity() / 0.75 - 1;
    return std::abs(growth / (5 * time_step * time_step / 48) - 1) < 1e-3;
  };
  return measure(state, {}, {[&] { solver.step(time_step); }, is_correct});
}

}  // namespace bench
