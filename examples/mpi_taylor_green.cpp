// The Taylor-Green vortex of navier_stokes.hpp across ranks, checked against that solver.

#include <cmath>
#include <cstdio>
#include <string>

#include "navier_stokes.hpp"
#include "ranks.hpp"

namespace {

namespace mpi = emmer::mpi;
using flow::Complex;
using flow::Fields;
using flow::Mode;
using flow::Points;
using flow::Spectra;

constexpr int side = 16;
constexpr int fine_side = 3 * side / 2;
constexpr double viscosity = 0.01;

/// `count` fields on this rank's box.
template <class View>
View on_box(std::string const& label, int count, mpi::Box<3> const& box) {
  return View(label, count, box.end[0] - box.begin[0], box.end[1] - box.begin[1],
              box.end[2] - box.begin[2]);
}

template <class View>
View first_three(View const& six) {
  return View(six.data(), 3, six.extent(1), six.extent(2), six.extent(3));
}

/// Only the Grids and the sum differ from the serial solver.
struct Solver {
  World world;
  mpi::Grid<3> fine{world,
                    {fine_side, fine_side, fine_side},
                    {{fine_side * world.rank() / world.size(), 0, 0},
                     {fine_side * (world.rank() + 1) / world.size(), fine_side, fine_side}}};
  mpi::Grid<3> modes = mpi::rfft_grid(world, fine, {0, 1, 2}, {side, side, side / 2});
  mpi::Box<3> box = modes.box();
  Kokkos::Array<std::int64_t, 3> first{box.begin[0], box.begin[1], box.begin[2]};
  Spectra velocity = on_box<Spectra>("velocity", 3, box);
  Spectra next = on_box<Spectra>("stage", 3, box);
  Spectra sum = on_box<Spectra>("sum", 3, box);
  Spectra spectra = on_box<Spectra>("spectra", 6, box);
  Fields fields = on_box<Fields>("fields", 6, fine.box());
  int own_modes = static_cast<int>(velocity.size() / 3);

  KOKKOS_FUNCTION Mode mode(int number) const {
    auto const frequency = [&](int axis, int i) {
      i += static_cast<int>(first[axis]);
      return 2 * i < side ? i : i - side;
    };
    int const row = number / velocity.extent_int(3);
    return {frequency(0, row / velocity.extent_int(2)), frequency(1, row % velocity.extent_int(2)),
            frequency(2, number % velocity.extent_int(3))};
  }

  KOKKOS_FUNCTION Complex& at(Spectra const& some, int component, int number) const {
    return some.data()[component * own_modes + number];
  }

  void start() const {
    Kokkos::parallel_for(
        "start", Points(0, own_modes), KOKKOS_CLASS_LAMBDA(int number) {
          Mode const k = mode(number);
          if (k.x * k.x != 1 || k.y * k.y != 1 || k.z != 1) return;
          at(velocity, 0, number) = Complex(0, -k.x / 8.0);
          at(velocity, 1, number) = Complex(0, k.y / 8.0);
        });
  }

  void step(double time) const {
    double const weights[] = {1, 2, 2, 1};
    for (int stage = 0; stage < 4; ++stage) {
      Spectra const from = stage == 0 ? velocity : next;
      list_velocity_and_curl(from);
      mpi::irfft(world, modes, spectra, fine, fields,
                 {.axes = {0, 1, 2}, .norm = emmer::Norm::forward, .truncate = true});
      flow::take_cross_product(fields);
      mpi::rfft(world, fine, first_three(fields), modes, first_three(spectra),
                {.axes = {0, 1, 2}, .norm = emmer::Norm::forward, .truncate = true});
      advance(from, stage, time * weights[stage] / 6, stage < 2 ? time / 2 : time);
    }
  }

  void list_velocity_and_curl(Spectra const& u) const {
    Kokkos::parallel_for(
        "list_velocity_and_curl", Points(0, own_modes), KOKKOS_CLASS_LAMBDA(int number) {
          Mode const k = mode(number);
          for (int c = 0; c < 3; ++c) {
            at(spectra, c, number) = at(u, c, number);
            at(spectra, 3 + c, number) =
                Complex(0, 1) * (k.along(c + 1) * at(u, (c + 2) % 3, number) -
                                 k.along(c + 2) * at(u, (c + 1) % 3, number));
          }
        });
  }

  void advance(Spectra const& from, int stage, double summed_time, double stage_time) const {
    Kokkos::parallel_for(
        "advance", Points(0, own_modes), KOKKOS_CLASS_LAMBDA(int number) {
          Mode const k = mode(number);
          if (k.squared() == 0 || !k.is_below(side / 2)) return;
          Complex pressure = 0;
          for (int c = 0; c < 3; ++c) pressure += k.along(c) / k.squared() * at(spectra, c, number);
          for (int c = 0; c < 3; ++c) {
            Complex const rate = at(spectra, c, number) - k.along(c) * pressure -
                                 viscosity * k.squared() * at(from, c, number);
            at(stage == 3 ? velocity : sum, c, number) =
                at(stage == 0 ? velocity : sum, c, number) + summed_time * rate;
            if (stage < 3) at(next, c, number) = at(velocity, c, number) + stage_time * rate;
          }
        });
  }

  double mean_square_vorticity() const {
    double own = 0;
    Kokkos::parallel_reduce(
        "mean_square", Points(0, own_modes),
        KOKKOS_CLASS_LAMBDA(int number, double& total) {
          Mode const k = mode(number);
          for (int c = 0; c < 3; ++c) {
            Complex const u = at(velocity, c, number);
            total += (k.z == 0 ? 1 : 2) * k.squared() * (u * Kokkos::conj(u)).real();
          }
        },
        own);
    return sum_over_ranks(own);
  }
};

bool agrees_with_serial(World const& world) {
  Solver const across{world};
  flow::Solver<flow::TruncatedTransforms> serial(side, viscosity);
  across.start();
  for (int step = 0; step < 20; ++step) {
    across.step(0.1);
    serial.step(0.1);
  }
  double const found = across.mean_square_vorticity();
  double const error = std::abs(found / serial.mean_square_vorticity() - 1);
  if (world.rank() == 0) {
    std::printf(
        "on %d ranks, the mean square vorticity at t = 2 is %.6f, within %.1e of one rank's\n",
        world.size(), found, error);
  }
  return error < 1e-12;
}

}  // namespace

int main(int argc, char** argv) {
  return run_on_ranks(argc, argv, agrees_with_serial);
}
