// Bins particles by grid cell, as a simulation does on each time step: argsort finds the order, and
// permute moves all of their arrays into it.

#include <Kokkos_Random.hpp>
#include <cstdio>
#include <emmer/sort.hpp>

#include "space.hpp"

namespace {

using Memory = Space::memory_space;
using Positions = Kokkos::View<double* [3], Memory>;
using Numbers = Kokkos::View<int*, Memory>;
using Range = Kokkos::RangePolicy<Space>;

constexpr int particles = 200'000;
constexpr int cells_per_side = 32;

KOKKOS_FUNCTION int cell_of(Positions const& positions, int particle) {
  int cell = 0;
  for (int axis = 0; axis < 3; ++axis) {
    cell = cell * cells_per_side + static_cast<int>(positions(particle, axis) * cells_per_side);
  }
  return cell;
}

/// The particles that are out of order, or have lost their positions. Within a cell they keep the
/// order they had, since argsort is stable.
int count_faults(Positions const& positions, Numbers const& names, Positions const& by_name) {
  int faults = 0;
  Kokkos::parallel_reduce(
      "count_faults", Range(0, particles),
      KOKKOS_LAMBDA(int i, int& sum) {
        for (int axis = 0; axis < 3; ++axis)
          sum += positions(i, axis) == by_name(names(i), axis) ? 0 : 1;
        if (i == 0) return;
        int const step = cell_of(positions, i) - cell_of(positions, i - 1);
        sum += step > 0 || (step == 0 && names(i - 1) < names(i)) ? 0 : 1;
      },
      faults);
  return faults;
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Positions const by_name("by_name", particles);
  Positions const positions("positions", particles);
  Kokkos::fill_random(by_name, Kokkos::Random_XorShift64_Pool<Space>(1), 0.999);
  Kokkos::deep_copy(positions, by_name);

  Numbers const names("names", particles);
  Numbers const cells("cells", particles);
  Numbers const order("order", particles);
  Kokkos::parallel_for(
      "find_cells", Range(0, particles), KOKKOS_LAMBDA(int i) {
        names(i) = i;
        cells(i) = cell_of(positions, i);
      });

  emmer::Context context{Space{}};
  emmer::argsort(context, cells, order);
  emmer::permute(context, order, positions, names);

  int const faults = count_faults(positions, names, by_name);
  std::printf("%d particles binned by cell, with %d faults\n", particles, faults);
  return faults == 0 ? 0 : 1;
}
