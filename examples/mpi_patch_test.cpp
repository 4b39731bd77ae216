// The elastic cube of elasticity.hpp across ranks. Each makes the triplets of some elements, and
// sends them to the owners of their rows. Conjugate gradients must then find the linear
// displacement.

#include <cstdio>

#include "elasticity.hpp"
#include "ranks.hpp"

namespace {

namespace mpi = emmer::mpi;
using namespace solid;

/// Nodes are dealt in rank order, so many to each but the last few.
struct Owners {
  int unknowns;
  int a_rank;

  Owners(Mesh const& mesh, int ranks)
      : unknowns(mesh.unknowns()), a_rank(3 * ((unknowns / 3 + ranks - 1) / ranks)) {}

  int first(int rank) const { return std::min(rank * a_rank, unknowns); }
};

/// Sums the triplets of all the ranks into this one's rows.
struct RowAssembly {
  World world;
  mpi::Plan<Memory> route;
  emmer::AssemblyPlan<Memory> plan;
  Reals arrived;
  emmer::CsrMatrix<double, Memory> matrix;

  RowAssembly(World const& on, Owners const& owners, int cols, Numbers const& rows,
              Numbers const& columns)
      : world(on) {
    Numbers const peers("peers", rows.size());
    Numbers const local_rows("local_rows", rows.size());
    address(owners.a_rank, rows, peers, local_rows);
    route = mpi::route(world, peers);
    Numbers const i("i", route.count());
    Numbers const j("j", route.count());
    mpi::gather(world, route, local_rows, i, columns, j);
    plan = emmer::plan_assembly(
        world.local(), owners.first(world.rank() + 1) - owners.first(world.rank()), cols, i, j);
    arrived = Reals("arrived", route.count());
    matrix = emmer::assemble(world.local(), plan, arrived);
  }

  /// A dropped triplet stays here, and stays dropped.
  void address(int a_rank, Numbers const& rows, Numbers const& peers,
               Numbers const& local_rows) const {
    int const own = world.rank();
    Kokkos::parallel_for(
        "address", Items(0, rows.extent_int(0)), KOKKOS_LAMBDA(int k) {
          peers(k) = rows(k) < 0 ? own : rows(k) / a_rank;
          local_rows(k) = rows(k) < 0 ? -1 : rows(k) % a_rank;
        });
  }

  void assemble(Reals const& values) const {
    mpi::gather(world, route, values, arrived);
    emmer::assemble(world.local(), plan, arrived, matrix);
  }
};

/// As solid::Emmer.
struct AcrossRanks {
  World world;
  RowAssembly stiffness;
  RowAssembly loads;
  mpi::DistributedMatrix<double, Memory> matrix;

  AcrossRanks(World const& on, Owners const& owners, Triplets const& triplets)
      : world(on),
        stiffness(world, owners, owners.unknowns, triplets.rows, triplets.columns),
        loads(world, owners, 1, triplets.load_rows, Numbers("column_zero", triplets.loads.size())),
        matrix(mpi::distribute(world, stiffness.matrix, stiffness.matrix.rows())) {}

  void assemble(Triplets const& triplets, Reals const& diagonal, Reals const& load) const {
    stiffness.assemble(triplets.values);
    loads.assemble(triplets.loads);
    mpi::refresh_values(world, matrix, stiffness.matrix);
    mpi::diagonal(world, matrix, diagonal);
    Kokkos::deep_copy(Space{}, load, loads.matrix.values());
  }

  void multiply(Reals const& x, Reals const& y) const { mpi::spmv(world, 1, matrix, x, 0, y); }

  static void complete(Solver::Scalar const& sum) {
    double own = 0;
    Kokkos::deep_copy(own, sum);
    Kokkos::deep_copy(sum, sum_over_ranks(own));
  }
};

bool passes_patch_test(World const& world) {
  Mesh const mesh{12};
  int const first = mesh.elements() * world.rank() / world.size();
  Triplets const triplets{mesh, first, mesh.elements() * (world.rank() + 1) / world.size() - first};
  triplets.set_indices();
  Owners const owners(mesh, world.size());
  AcrossRanks const library(world, owners, triplets);

  Solver solver{static_cast<int>(library.matrix.rows())};
  solver.solve(library, triplets);
  double const error = sum_over_ranks(patch_error(mesh, solver.x, owners.first(world.rank())));
  if (world.rank() == 0) {
    std::printf(
        "on %d ranks, after %d steps, displacements of about 1e-3 are off by at most %.1e\n",
        world.size(), solver.steps, error);
  }
  return error < 1e-12;
}

}  // namespace

int main(int argc, char** argv) {
  return run_on_ranks(argc, argv, passes_patch_test);
}
