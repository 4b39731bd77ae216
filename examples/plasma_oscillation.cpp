// A cold plasma that is displaced along x, and drifts across that. particle_in_cell.hpp has the
// simulation. This checks its frequency against theory, and that a second run gives the same bits.

#include <cmath>
#include <cstdio>
#include <vector>

#include "particle_in_cell.hpp"

namespace {

constexpr int side = 16;
constexpr int per_side = 2 * side;
constexpr double time_step = 0.1;
constexpr double wave_number = 2 * Kokkos::numbers::pi / side;

plasma::Particles displaced_lattice() {
  constexpr int count = per_side * per_side * per_side;
  plasma::Particles const particles(count);
  Kokkos::parallel_for(
      "displaced_lattice", plasma::Items(0, count), KOKKOS_LAMBDA(int i) {
        for (int axis = 0; axis < 3; ++axis) {
          double const x = (plasma::Node::of(per_side, i).at[axis] + 0.5) * side / per_side;
          particles.position[axis](i) = axis == 0 ? x + 0.01 * Kokkos::sin(wave_number * x) : x;
          particles.velocity[axis](i) = 0.4 * axis;
        }
        particles.charge(i) = 1.0 * side * side * side / count;
      });
  return particles;
}

/// At the origin, after each step.
std::vector<double> potentials() {
  plasma::Simulation<plasma::Emmer> simulation(side, displaced_lattice());
  std::vector<double> history(120);
  for (double& potential : history) {
    simulation.step(time_step);
    Kokkos::deep_copy(potential, Kokkos::subview(simulation.potential(), 0, 0, 0));
  }
  return history;
}

/// From the first and the last change of sign.
double frequency_of(std::vector<double> const& history) {
  std::vector<double> zeros;
  for (std::size_t i = 1; i < history.size(); ++i) {
    if (history[i - 1] * history[i] < 0)
      zeros.push_back(time_step *
                      (static_cast<double>(i) - history[i] / (history[i] - history[i - 1])));
  }
  if (zeros.size() < 2) return 0;
  return Kokkos::numbers::pi * static_cast<double>(zeros.size() - 1) /
         (zeros.back() - zeros.front());
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  std::vector<double> const history = potentials();
  bool const repeats = potentials() == history;
  // The grid lowers the plasma frequency by cos(k / 2), and the leapfrog raises it a little.
  double const expected = 2 / time_step * std::asin(time_step / 2 * std::cos(wave_number / 2));
  double const found = frequency_of(history);
  std::printf("the frequency is %.5f, where theory has %.5f; a second run gave %s bits\n", found,
              expected, repeats ? "the same" : "other");
  return repeats && std::abs(found / expected - 1) < 5e-3 ? 0 : 1;
}
