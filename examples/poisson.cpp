// Solves Poisson's equation, laplacian(u) = f, in a periodic box: in the spectrum the Laplacian is
// a factor on each wave.

#include <cstdio>
#include <emmer/fft.hpp>

#include "space.hpp"

namespace {

using Memory = Space::memory_space;
using Field = Kokkos::View<double***, Memory>;
using Spectrum = Kokkos::View<Kokkos::complex<double>***, Memory>;
using Frequencies = Kokkos::View<double*, Memory>;
using Grid = Kokkos::MDRangePolicy<Space, Kokkos::Rank<3>>;

constexpr int nx = 48;
constexpr int ny = 41;
constexpr int nz = 50;
constexpr double two_pi = 2 * Kokkos::numbers::pi;

/// The box is the unit cube. The solution's mean is free, and is set to 0.
void solve(emmer::Context<Space>& context, Field const& f, Field const& u) {
  Frequencies const x("x", nx);
  Frequencies const y("y", ny);
  Frequencies const z("z", nz / 2 + 1);
  emmer::fftfreq(context, x, 1.0 / nx);
  emmer::fftfreq(context, y, 1.0 / ny);
  emmer::rfftfreq(context, nz, z, 1.0 / nz);

  Spectrum const spectrum("spectrum", nx, ny, nz / 2 + 1);
  emmer::rfft(context, f, spectrum, {.axes = {0, 1, 2}});
  Kokkos::parallel_for(
      "divide_by_laplacian", Grid(context.space(), {0, 0, 0}, {nx, ny, nz / 2 + 1}),
      KOKKOS_LAMBDA(int i, int j, int k) {
        double const laplacian = -two_pi * two_pi * (x(i) * x(i) + y(j) * y(j) + z(k) * z(k));
        spectrum(i, j, k) *= laplacian == 0 ? 0 : 1 / laplacian;
      });
  emmer::irfft(context, spectrum, u, {.axes = {0, 1, 2}});
  context.space().fence();
}

/// The solution is exp(sin 2 pi x + sin 2 pi y) sin 2 pi z, which has waves of every length.
void set_up(Field const& f, Field const& solution) {
  Kokkos::parallel_for(
      "set_up", Grid({0, 0, 0}, {nx, ny, nz}), KOKKOS_LAMBDA(int i, int j, int k) {
        double const a = Kokkos::sin(two_pi * i / nx);
        double const b = Kokkos::sin(two_pi * j / ny);
        solution(i, j, k) = Kokkos::exp(a + b) * Kokkos::sin(two_pi * k / nz);
        f(i, j, k) = two_pi * two_pi * (1 - a * a - a - b * b - b) * solution(i, j, k);
      });
}

double rms_difference(Field const& a, Field const& b) {
  double total = 0;
  Kokkos::parallel_reduce(
      "rms_difference", Grid({0, 0, 0}, {nx, ny, nz}),
      KOKKOS_LAMBDA(int i, int j, int k, double& sum) {
        sum += (a(i, j, k) - b(i, j, k)) * (a(i, j, k) - b(i, j, k));
      },
      total);
  return Kokkos::sqrt(total / (nx * ny * nz));
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Field const f("f", nx, ny, nz);
  Field const u("u", nx, ny, nz);
  Field const solution("solution", nx, ny, nz);
  set_up(f, solution);

  emmer::Context context{Space{}};
  solve(context, f, u);

  double const error = rms_difference(u, solution);
  std::printf("on %d x %d x %d points, the solution's RMS error is %.1e\n", nx, ny, nz, error);
  return error < 1e-13 ? 0 : 1;
}
