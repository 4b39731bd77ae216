#pragma once

// Linear elasticity in a unit cube of distorted hexahedra, whose faces are given a displacement.
// Elements write their triplets on the device, and conjugate gradients solve the system there.

#include <cstdint>
#include <emmer/spmv.hpp>

#include "space.hpp"

namespace solid {

using Memory = Space::memory_space;
using Reals = Kokkos::View<double*, Memory>;
using Numbers = Kokkos::View<int*, Memory>;
using Items = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;
using Vector3 = Kokkos::Array<double, 3>;

inline constexpr int element_unknowns = 24;

/// Of `side`³ elements. A node has three unknowns, which follow each other.
struct Mesh {
  int side;

  int elements() const { return side * side * side; }
  int unknowns() const { return 3 * (side + 1) * (side + 1) * (side + 1); }

  /// A corner's bits say at which end of each axis it is.
  KOKKOS_FUNCTION int node(int element, int corner) const {
    return element % side + (corner & 1) +
           (side + 1) * (element / side % side + (corner >> 1 & 1) +
                         (side + 1) * (element / side / side + (corner >> 2)));
  }

  KOKKOS_FUNCTION int unknown(int element, int local) const {
    return 3 * node(element, local / 3) + local % 3;
  }

  KOKKOS_FUNCTION bool is_on_face(int node) const {
    bool found = false;
    for (int axis = 0; axis < 3; ++axis, node /= side + 1) found |= node % (side + 1) % side == 0;
    return found;
  }

  KOKKOS_FUNCTION Vector3 position(int node) const {
    Vector3 at{};
    for (int axis = 0, left = node; axis < 3; ++axis, left /= side + 1) {
      double const shift = is_on_face(node) ? 0 : (node % 17 * (axis + 3) % 17 - 8) / 40.0;
      at[axis] = (left % (side + 1) + shift) / side;
    }
    return at;
  }

  /// A stretch, a shear and a turn. Any right element reproduces it inside.
  KOKKOS_FUNCTION double linear_displacement(int unknown) const {
    Vector3 const at = position(unknown / 3);
    int const axis = unknown % 3;
    return 1e-3 * (1 + (axis + 1) * at[0] - at[1] + (2 - axis * axis) * at[2]);
  }
};

KOKKOS_INLINE_FUNCTION double dot(Vector3 const& a, Vector3 const& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

KOKKOS_INLINE_FUNCTION Vector3 cross(Vector3 const& a, Vector3 const& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The gradient of a corner's shape function in the unit cube, at one of the eight Gauss points.
KOKKOS_INLINE_FUNCTION Vector3 reference_gradient(int corner, int point) {
  constexpr double near = 0.78867513459481288;
  Vector3 gradient{};
  for (int axis = 0; axis < 3; ++axis) {
    gradient[axis] = (corner >> axis & 1) != 0 ? 1 : -1;
    for (int other = 0; other < 3; ++other) {
      if (other != axis) gradient[axis] *= ((corner ^ point) >> other & 1) == 0 ? near : 1 - near;
    }
  }
  return gradient;
}

/// A task is the 3 x 3 block that joins two corners of an element.
struct Stiffness {
  static constexpr double lambda = 1.5;
  static constexpr double mu = 1;

  Mesh mesh;
  int first_element;
  Reals coordinates;
  Reals values;

  KOKKOS_FUNCTION void operator()(int task) const {
    int const element = task / 64;
    int const a = task / 8 % 8;
    int const b = task % 8;
    int nodes[8];
    for (int corner = 0; corner < 8; ++corner)
      nodes[corner] = mesh.node(first_element + element, corner);
    double block[3][3] = {};
    for (int point = 0; point < 8; ++point) {
      Vector3 tangents[3] = {};
      for (int corner = 0; corner < 8; ++corner) {
        Vector3 const slope = reference_gradient(corner, point);
        for (int k = 0; k < 9; ++k)
          tangents[k / 3][k % 3] += slope[k / 3] * coordinates(3 * nodes[corner] + k % 3);
      }
      // These are the gradients in space, times the volume.
      Vector3 of_a{};
      Vector3 of_b{};
      for (int axis = 0; axis < 3; ++axis) {
        Vector3 const normal = cross(tangents[(axis + 1) % 3], tangents[(axis + 2) % 3]);
        for (int i = 0; i < 3; ++i) {
          of_a[i] += reference_gradient(a, point)[axis] * normal[i];
          of_b[i] += reference_gradient(b, point)[axis] * normal[i];
        }
      }
      double const weight = 1 / (8 * dot(tangents[0], cross(tangents[1], tangents[2])));
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j)
          block[i][j] += weight * (lambda * of_a[i] * of_b[j] + mu * of_a[j] * of_b[i]);
        block[i][i] += weight * mu * dot(of_a, of_b);
      }
    }
    for (int k = 0; k < 9; ++k) {
      int const row = element * element_unknowns + 3 * a + k / 3;
      values(row * element_unknowns + 3 * b + k % 3) = block[k / 3][k % 3];
    }
  }
};

/// Each element's matrix, row by row, and its loads, which are a matrix of one column.
struct Triplets {
  Mesh mesh;
  int first_element = 0;
  int elements = mesh.elements();
  Numbers load_rows{"load_rows", static_cast<std::size_t>(elements) * element_unknowns};
  Reals loads{"loads", load_rows.size()};
  Numbers rows{"rows", load_rows.size() * element_unknowns};
  Numbers columns{"columns", rows.size()};
  Reals values{"values", rows.size()};
  Reals coordinates{"coordinates", static_cast<std::size_t>(mesh.unknowns())};
  Reals given{"given", coordinates.size()};  ///< The faces' displacements, and 0 inside.

  /// An unknown on a face keeps only its diagonal entry.
  void set_indices() const {
    Kokkos::parallel_for(
        "nodes", Items(0, mesh.unknowns()), KOKKOS_CLASS_LAMBDA(int i) {
          coordinates(i) = mesh.position(i / 3)[i % 3];
          given(i) = mesh.is_on_face(i / 3) ? mesh.linear_displacement(i) : 0;
        });
    Kokkos::parallel_for(
        "indices", Items(0, rows.extent_int(0)), KOKKOS_CLASS_LAMBDA(int k) {
          int const element = first_element + k / element_unknowns / element_unknowns;
          int const row = mesh.unknown(element, k / element_unknowns % element_unknowns);
          int const column = mesh.unknown(element, k % element_unknowns);
          bool const is_fixed = mesh.is_on_face(row / 3) || mesh.is_on_face(column / 3);
          rows(k) = is_fixed && row != column ? -1 : row;
          columns(k) = column;
          if (k % element_unknowns == 0) load_rows(k / element_unknowns) = row;
        });
  }

  /// The dropped columns' share goes to the right-hand side.
  void set_values() const {
    Kokkos::parallel_for("stiffness", Items(0, 64 * elements),
                         Stiffness{mesh, first_element, coordinates, values});
    Kokkos::parallel_for(
        "loads", Items(0, loads.extent_int(0)), KOKKOS_CLASS_LAMBDA(int k) {
          double load = 0;
          for (int local = 0; local < element_unknowns; ++local) {
            int const triplet = k * element_unknowns + local;
            if (!mesh.is_on_face(load_rows(k) / 3)) {
              if (rows(triplet) < 0) load -= values(triplet) * given(columns(triplet));
            } else if (rows(triplet) >= 0) {
              load = values(triplet) * given(rows(triplet));
            }
          }
          loads(k) = load;
        });
  }
};

/// The calls that a solver makes to a library.
class Emmer {
 public:
  /// Once for a mesh.
  explicit Emmer(Triplets const& triplets) {
    int const size = triplets.mesh.unknowns();
    Numbers const column_zero("column_zero", triplets.loads.size());
    plan_ = emmer::plan_assembly(context_, size, size, triplets.rows, triplets.columns);
    load_plan_ = emmer::plan_assembly(context_, size, 1, triplets.load_rows, column_zero);
    matrix_ = emmer::optimize(context_, emmer::assemble(context_, plan_, triplets.values));
    load_ = emmer::assemble(context_, load_plan_, triplets.loads);
    context_.release();
  }

  /// At each Newton step. Every row has a load, so that column's values are the vector.
  void assemble(Triplets const& triplets, Reals const& diagonal, Reals const& load) const {
    emmer::assemble(context_, plan_, triplets.values, matrix_);
    emmer::diagonal(context_, matrix_, diagonal);
    emmer::assemble(context_, load_plan_, triplets.loads, load_);
    Kokkos::deep_copy(Space{}, load, load_.values());
  }

  void multiply(Reals const& x, Reals const& y) const {
    emmer::spmv(context_, 1, matrix_, x, 0, y);
  }

  /// A sum is whole as it is, where there is one rank.
  static void complete(Kokkos::View<double, Memory> const& /*sum*/) {}

  auto const& matrix() const { return matrix_; }

 private:
  emmer::Context<Space> context_;
  emmer::AssemblyPlan<Memory> plan_;
  emmer::AssemblyPlan<Memory> load_plan_;
  emmer::OptimizedMatrix<double, Memory> matrix_;
  emmer::CsrMatrix<double, Memory> load_;
};

/// Conjugate gradients with Jacobi's preconditioner. Their scalars stay on the device.
struct Solver {
  using Scalar = Kokkos::View<double, Memory>;

  int size;
  Reals x{"x", static_cast<std::size_t>(size)};
  Reals diagonal{"diagonal", x.size()};
  Reals residual{"residual", x.size()};
  Reals direction{"direction", x.size()};
  Reals product{"product", x.size()};
  Scalar curvature{"curvature"};
  Kokkos::Array<Scalar, 2> norms{Scalar("norm"), Scalar("norm")};  ///< r . r / diagonal, in turn.
  int steps = 0;

  /// From x = 0.
  template <class Library>
  void start(Library const& library, Triplets const& triplets) {
    triplets.set_values();
    library.assemble(triplets, diagonal, residual);
    steps = 0;
    begin();
    library.complete(norms[0]);
  }

  template <class Library>
  void step(Library const& library) {
    library.multiply(direction, product);
    Scalar const before = norms[steps % 2];
    Scalar const after = norms[++steps % 2];
    measure_curvature();
    library.complete(curvature);
    advance(before, after);
    library.complete(after);
    turn(before, after);
  }

  template <class Library>
  void solve(Library const& library, Triplets const& triplets) {
    start(library, triplets);
    double const goal = 1e-12 * residual_norm();
    while (residual_norm() > goal && steps < 500) step(library);
  }

  double residual_norm() const {
    double squared = 0;
    Kokkos::deep_copy(squared, norms[steps % 2]);
    return Kokkos::sqrt(squared);
  }

  void begin() const {
    Kokkos::parallel_reduce(
        "begin", Items(0, size),
        KOKKOS_CLASS_LAMBDA(int i, double& sum) {
          x(i) = 0;
          direction(i) = residual(i) / diagonal(i);
          sum += residual(i) * direction(i);
        },
        norms[0]);
  }

  void measure_curvature() const {
    Kokkos::parallel_reduce(
        "curvature", Items(0, size),
        KOKKOS_CLASS_LAMBDA(int i, double& sum) { sum += direction(i) * product(i); }, curvature);
  }

  void advance(Scalar const& before, Scalar const& after) const {
    Kokkos::parallel_reduce(
        "advance", Items(0, size),
        KOKKOS_CLASS_LAMBDA(int i, double& sum) {
          residual(i) -= before() / curvature() * product(i);
          sum += residual(i) * residual(i) / diagonal(i);
        },
        after);
  }

  void turn(Scalar const& before, Scalar const& after) const {
    Kokkos::parallel_for(
        "turn", Items(0, size), KOKKOS_CLASS_LAMBDA(int i) {
          x(i) += before() / curvature() * direction(i);
          direction(i) = residual(i) / diagonal(i) + after() / before() * direction(i);
        });
  }
};

/// The greatest distance of an unknown from the linear displacement.
inline double patch_error(Mesh const& mesh, Reals const& x, int first_unknown = 0) {
  double error = 0;
  Kokkos::parallel_reduce(
      "patch_error", Items(0, x.extent_int(0)),
      KOKKOS_LAMBDA(int i, double& greatest) {
        double const distance = Kokkos::abs(x(i) - mesh.linear_displacement(first_unknown + i));
        greatest = Kokkos::max(greatest, Kokkos::isnan(distance) ? 1 : distance);
      },
      Kokkos::Max<double>(error));
  return error;
}

}  // namespace solid
