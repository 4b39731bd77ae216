// The pressure of a channel flow, which is periodic along x and z and has walls across y. In
// cosines across the walls and waves along them, the seven-point Laplacian is a factor on each
// mode.

#include <cstdint>
#include <cstdio>
#include <emmer/fft.hpp>

#include "space.hpp"

namespace {

using Field = Kokkos::View<double***, Kokkos::LayoutRight, Space::memory_space>;
using Cells = Kokkos::MDRangePolicy<Space, Kokkos::Rank<3>>;
using Waves = Kokkos::View<double*, Space::memory_space>;

constexpr int nx = 64;
constexpr int ny = 40;
constexpr int nz = 48;
constexpr double pi = Kokkos::numbers::pi;

/// Of the second difference, for the modes whose phase grows by k times `step` from cell to cell.
Waves eigenvalues(int count, double step) {
  Waves const values("eigenvalues", count);
  Kokkos::parallel_for(
      "eigenvalues", Kokkos::RangePolicy<Space>(0, count),
      KOKKOS_LAMBDA(int k) { values(k) = 2 * Kokkos::cos(k * step) - 2; });
  return values;
}

/// The pressure's mean is free, and is set to 0.
void solve(emmer::Context<Space> const& context, Field const& divergence, Field const& pressure) {
  using emmer::Basis;
  Waves const x = eigenvalues(nx, 2 * pi / nx);
  Waves const y = eigenvalues(ny, pi / ny);
  Waves const z = eigenvalues(nz / 2 + 1, 2 * pi / nz);
  auto const inverse_laplacian = KOKKOS_LAMBDA(std::int64_t i, std::int64_t j, std::int64_t k) {
    return i + j + k == 0 ? 0 : 1 / (x(i) + y(j) + z(k));
  };
  emmer::spectral_multiply(
      context, divergence, pressure, inverse_laplacian,
      {.axes = {0, 1, 2}, .bases = {Basis::fourier, Basis::dct2, Basis::fourier}});
  context.space().fence();
}

/// A rough velocity on the face of a cell that is towards lower indices. None crosses a wall.
KOKKOS_FUNCTION double velocity(int axis, int i, int j, int k) {
  if (axis == 1 && (j == 0 || j == ny)) return 0;
  return Kokkos::sin(1.0 + axis + 7.0 * (i % nx) * j + 3.0 * (k % nz) * (j + axis));
}

/// The same, less the pressure's gradient.
KOKKOS_FUNCTION double projected(Field const& p, int axis, int i, int j, int k) {
  if (axis == 1 && (j == 0 || j == ny)) return 0;
  double const behind = p((i + nx - (axis == 0 ? 1 : 0)) % nx, j - (axis == 1 ? 1 : 0),
                          (k + nz - (axis == 2 ? 1 : 0)) % nz);
  return velocity(axis, i, j, k) - (p(i % nx, j, k % nz) - behind);
}

/// Of the projected velocity. Returns the largest.
double take_divergence(Field const& p, Field const& divergence) {
  double largest = 0;
  Kokkos::parallel_reduce(
      "take_divergence", Cells({0, 0, 0}, {nx, ny, nz}),
      KOKKOS_LAMBDA(int i, int j, int k, double& most) {
        double sum = projected(p, 0, i + 1, j, k) + projected(p, 1, i, j + 1, k) +
                     projected(p, 2, i, j, k + 1);
        for (int axis = 0; axis < 3; ++axis) sum -= projected(p, axis, i, j, k);
        divergence(i, j, k) = sum;
        most = Kokkos::isnan(sum) ? Kokkos::Experimental::infinity_v<double>
                                  : Kokkos::max(most, Kokkos::abs(sum));
      },
      Kokkos::Max<double>(largest));
  return largest;
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  emmer::Context const context{Space{}};
  Field const pressure("pressure", nx, ny, nz);
  Field const divergence("divergence", nx, ny, nz);

  double const before = take_divergence(pressure, divergence);
  solve(context, divergence, pressure);
  double const after = take_divergence(pressure, divergence);
  std::printf("between walls, the pressure takes the largest divergence from %.1f to %.1e\n",
              before, after);
  return after < 1e-12 * before ? 0 : 1;
}
