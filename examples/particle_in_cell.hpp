#pragma once

// An electrostatic plasma in a periodic box, by the cloud-in-cell method. Lengths count cells, and
// the plasma frequency is 1. Each cell sums its own particles' charge, so a run uses no atomics and
// always gives the same bits.

#include <cstdint>
#include <emmer/fft.hpp>
#include <emmer/sort.hpp>
#include <utility>

#include "space.hpp"

namespace plasma {

using Memory = Space::memory_space;
using Reals = Kokkos::View<double*, Memory>;
using Numbers = Kokkos::View<int*, Memory>;
using Grid = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
using Items = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;

struct Particles {
  Reals position[3];
  Reals velocity[3];
  Reals charge;

  explicit Particles(int count) : charge("charge", count) {
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] = Reals("position", count);
      velocity[axis] = Reals("velocity", count);
    }
  }
};

/// From the charge density to the potential, for the seven-point Laplacian.
struct GreensFunction {
  Reals eigenvalues;

  explicit GreensFunction(int side) : eigenvalues("eigenvalues", side) {
    auto const values = Kokkos::create_mirror_view(eigenvalues);
    for (int k = 0; k < side; ++k)
      values(k) = 2 - 2 * Kokkos::cos(2 * Kokkos::numbers::pi * k / side);
    Kokkos::deep_copy(eigenvalues, values);
  }

  KOKKOS_FUNCTION double operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return i + j + k == 0 ? 0 : 1 / (eigenvalues(i) + eigenvalues(j) + eigenvalues(k));
  }
};

/// The three calls that a step makes to a library.
struct Emmer {
  emmer::Context<Space> context;

  void bin(Numbers const& cells, Numbers const& order, Numbers const& offsets) const {
    emmer::bin(context, cells, order, offsets);
  }

  void gather(Numbers const& order, Particles const& from, Particles const& to) const {
    emmer::gather(context, order, from.position[0], to.position[0], from.position[1],
                  to.position[1], from.position[2], to.position[2], from.velocity[0],
                  to.velocity[0], from.velocity[1], to.velocity[1], from.velocity[2],
                  to.velocity[2], from.charge, to.charge);
  }

  void solve(Grid const& density, Grid const& potential, GreensFunction const& green) const {
    emmer::spectral_multiply(context, density, potential, green, {.axes = {0, 1, 2}});
  }
};

/// A cell, or the node at its lowest corner.
struct Node {
  int side;
  int at[3];

  KOKKOS_FUNCTION static Node of(int side, int number) {
    return {side, {number / (side * side), number / side % side, number % side}};
  }

  KOKKOS_FUNCTION static Node under(int side, double const (&x)[3]) {
    return {side, {static_cast<int>(x[0]), static_cast<int>(x[1]), static_cast<int>(x[2])}};
  }

  /// Of the node that is `step` further along each axis whose bit is set in `corner`.
  KOKKOS_FUNCTION int number(int corner = 0, int step = 1) const {
    int found = 0;
    for (int axis = 0; axis < 3; ++axis) {
      int const moved = at[axis] + (corner >> axis) % 2 * step;
      found = found * side + (moved < 0 ? side - 1 : moved) - (moved == side ? side : 0);
    }
    return found;
  }

  /// A corner's share of a particle in this cell.
  KOKKOS_FUNCTION double weight(int corner, double const (&x)[3]) const {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis)
      product *= (corner >> axis) % 2 == 1 ? x[axis] - at[axis] : 1 - (x[axis] - at[axis]);
    return product;
  }
};

template <class Library>
class Simulation {
 public:
  /// The charges should add up to the number of cells.
  Simulation(int side, Particles const& particles)
      : side_(side),
        particles_(particles),
        spare_(particles.charge.extent_int(0)),
        cells_("cells", particles.charge.size()),
        order_("order", particles.charge.size()),
        offsets_("offsets", side * side * side + 1),
        corners_("corners", 8 * side * side * side),
        field_("field", 3 * side * side * side),
        density_("density", side, side, side),
        potential_("potential", side, side, side),
        green_(side) {
    push(0);
  }

  /// By the leapfrog method.
  void step(double time) {
    library_.bin(cells_, order_, offsets_);
    library_.gather(order_, particles_, spare_);
    std::swap(particles_, spare_);
    deposit();
    library_.solve(density_, potential_, green_);
    take_gradient();
    push(time);
  }

  Particles const& particles() const { return particles_; }
  Grid const& density() const { return density_; }
  Grid const& potential() const { return potential_; }

  // CUDA's lambdas must stand in public functions.

  void deposit() const {
    int const side = side_;
    int const nodes = side * side * side;
    Particles const p = particles_;
    Numbers const offsets = offsets_;
    Reals const corners = corners_;
    double* const density = density_.data();
    Kokkos::parallel_for(
        "deposit_on_corners", Items(0, nodes), KOKKOS_LAMBDA(int cell) {
          Node const node = Node::of(side, cell);
          double sums[8] = {};
          for (int i = offsets(cell); i < offsets(cell + 1); ++i) {
            double const x[] = {p.position[0](i), p.position[1](i), p.position[2](i)};
            for (int corner = 0; corner < 8; ++corner)
              sums[corner] += p.charge(i) * node.weight(corner, x);
          }
          for (int corner = 0; corner < 8; ++corner) corners(corner * nodes + cell) = sums[corner];
        });
    Kokkos::parallel_for(
        "sum_corners", Items(0, nodes), KOKKOS_LAMBDA(int number) {
          Node const node = Node::of(side, number);
          double sum = 0;
          for (int corner = 0; corner < 8; ++corner)
            sum += corners(corner * nodes + node.number(corner, -1));
          density[number] = sum;
        });
  }

  void take_gradient() const {
    int const side = side_;
    Reals const field = field_;
    double const* const potential = potential_.data();
    Kokkos::parallel_for(
        "take_gradient", Items(0, side * side * side), KOKKOS_LAMBDA(int number) {
          Node const node = Node::of(side, number);
          for (int axis = 0; axis < 3; ++axis)
            field(3 * number + axis) =
                (potential[node.number(1 << axis, -1)] - potential[node.number(1 << axis)]) / 2;
        });
  }

  /// It also finds each particle's new cell. None may cross the box in one step.
  void push(double time) const {
    int const side = side_;
    Particles const p = particles_;
    Reals const field = field_;
    Numbers const cells = cells_;
    Kokkos::parallel_for(
        "push", Items(0, cells_.extent_int(0)), KOKKOS_LAMBDA(int i) {
          double x[] = {p.position[0](i), p.position[1](i), p.position[2](i)};
          double v[] = {p.velocity[0](i), p.velocity[1](i), p.velocity[2](i)};
          Node const node = Node::under(side, x);
          for (int corner = 0; corner < 8; ++corner) {
            for (int axis = 0; axis < 3; ++axis)
              v[axis] += time * node.weight(corner, x) * field(3 * node.number(corner) + axis);
          }
          for (int axis = 0; axis < 3; ++axis) {
            x[axis] += time * v[axis];
            if (x[axis] < 0) x[axis] += side;
            if (x[axis] >= side) x[axis] -= side;
            p.position[axis](i) = x[axis];
            p.velocity[axis](i) = v[axis];
          }
          cells(i) = Node::under(side, x).number();
        });
  }

 private:
  int side_;
  Library library_;
  Particles particles_;
  Particles spare_;
  Numbers cells_;
  Numbers order_;
  Numbers offsets_;
  Reals corners_;
  Reals field_;
  Grid density_;
  Grid potential_;
  GreensFunction green_;
};

}  // namespace plasma
