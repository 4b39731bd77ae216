#pragma once

// One step of the particle-in-cell example. Only its calls to a library differ between the rows.

#include "../fft/peers.hpp"
#include "peers.hpp"

namespace bench {

/// As plasma::Emmer. Each call is planned at its first use.
struct PeerLibrary {
  static inline Planner<double> planner;

  mutable std::function<void()> planned_bin;
  mutable Array<Kokkos::complex<double>> spectrum;
  mutable Plan forward;
  mutable Plan inverse;

  void bin(Array<int> const& cells, Array<int> const& order, Array<int> const& offsets) const {
    if (!planned_bin) planned_bin = plan_peer_bin(cells, order, offsets);
    planned_bin();
  }

  static void gather(Array<int> const& order, plasma::Particles const& from,
                     plasma::Particles const& to) {
    PlainGather::run(order, from, to);
  }

  void solve(plasma::Grid const& density, plasma::Grid const& potential,
             plasma::GreensFunction const& green) const {
    int const side = density.extent_int(0);
    int const bins = side / 2 + 1;
    if (!forward.run) plan(density, potential);
    forward.run();
    auto const modes = spectrum;
    Kokkos::parallel_for(
        "multiply", plasma::Items(0, modes.extent_int(0)), KOKKOS_LAMBDA(int i) {
          modes(i) *= green(i / bins / side, i / bins % side, i % bins) / (side * side * side);
        });
    inverse.run();
  }

  /// Planning may overwrite the arrays.
  void plan(plasma::Grid const& density, plasma::Grid const& potential) const {
    Index const side = density.extent_int(0);
    spectrum = Array<Kokkos::complex<double>>("spectrum", side * side * (side / 2 + 1));
    auto* const modes = reinterpret_cast<double*>(spectrum.data());
    Kokkos::deep_copy(potential, density);
    forward = planner({Kind::rfft, 1, {side, side, side}}, density.data(), modes);
    Kokkos::deep_copy(density, potential);
    inverse = planner({Kind::irfft, 1, {side, side, side}}, modes, potential.data());
  }
};

/// In a step of 0.1, about one in twenty changes its cell.
inline plasma::Particles warm_plasma(int side, int count) {
  plasma::Particles const particles(count);
  Kokkos::parallel_for(
      "warm_plasma", Range(0, count), KOKKOS_LAMBDA(Index i) {
        for (int axis = 0; axis < 3; ++axis) {
          particles.position[axis](i) = (random_value<double>(6 * i + axis) + 1) / 2 * side;
          particles.velocity[axis](i) = random_value<double>(6 * i + 3 + axis) / 3;
        }
        particles.charge(i) = 1.0 * side * side * side / count;
      });
  return particles;
}

/// The potential must solve Poisson's equation for the density, whose mean is 1 only if each
/// particle was counted once. Nor is a density negative, if each was in its own cell.
inline bool is_solved(plasma::Grid const& density, plasma::Grid const& potential) {
  int const side = density.extent_int(0);
  int faults = 0;
  Kokkos::parallel_reduce(
      "is_solved", plasma::Items(0, side * side * side),
      KOKKOS_LAMBDA(int number, int& sum) {
        auto const node = plasma::Node::of(side, number);
        double residual = density.data()[number] - 1 - 6 * potential.data()[number];
        for (int axis = 0; axis < 3; ++axis)
          residual += potential.data()[node.number(1 << axis)] +
                      potential.data()[node.number(1 << axis, -1)];
        sum += Kokkos::abs(residual) < 1e-9 && density.data()[number] >= 0 ? 0 : 1;
      },
      faults);
  return faults == 0;
}

template <class Library>
double time_plasma_step(State& state, int side, int count) {
  plasma::Simulation<Library> simulation(side, warm_plasma(side, count));
  simulation.step(0.1);
  return measure(state, {.keys = static_cast<double>(count)},
                 {[&] { simulation.step(0.1); },
                  [&] { return is_solved(simulation.density(), simulation.potential()); }});
}

}  // namespace bench
