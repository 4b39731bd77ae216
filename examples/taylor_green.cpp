// The Taylor-Green vortex, with 3/2 dealiasing by truncated transforms. navier_stokes.hpp has the
// solver. This checks its early decay against the analytic series, and its energy balance.

#include <cmath>
#include <cstdio>

#include "navier_stokes.hpp"

namespace {

constexpr double viscosity = 0.01;
constexpr double time_step = 0.05;

/// Taylor and Green (1937), up to the third power of the time. The second is the first to show
/// the nonlinear term.
double early_mean_square_vorticity(double t) {
  double const v = viscosity;
  return 0.75 *
         (1 - 6 * v * t + (5.0 / 48 + 18 * v * v) * t * t - (5.0 / 3 + 36 * v * v) * v * t * t * t);
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  flow::Solver<flow::TruncatedTransforms> solver(24, viscosity);

  double const first_energy = solver.energy();
  double dissipated = 0;
  double decay_error = 0;
  for (int pair = 1; pair <= 20; ++pair) {
    // Simpson's rule, over two steps.
    for (double const weight : {1, 4}) {
      dissipated += weight * time_step / 3 * viscosity * solver.mean_square_vorticity();
      solver.step(time_step);
    }
    dissipated += time_step / 3 * viscosity * solver.mean_square_vorticity();
    if (pair == 2)
      decay_error = solver.mean_square_vorticity() / early_mean_square_vorticity(4 * time_step) - 1;
  }
  double const balance_error = (first_energy - solver.energy()) / dissipated - 1;

  std::printf("at t = 0.2, the rate of decay is within %.1e of the series\n",
              std::abs(decay_error));
  std::printf(
      "by t = 2, the energy has fallen from %.6f to %.6f, within %.1e of what was dissipated\n",
      first_energy, solver.energy(), std::abs(balance_error));
  return std::abs(decay_error) < 1e-4 && std::abs(balance_error) < 1e-5 ? 0 : 1;
}
