// Solves the elastic cube of elasticity.hpp. Its faces get a linear displacement, which the
// solution must have inside too, however the elements are distorted.

#include <cstdio>

#include "elasticity.hpp"

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  solid::Triplets const triplets{solid::Mesh{12}};
  triplets.set_indices();
  solid::Emmer const library(triplets);
  std::printf("optimize chose %s\n", library.matrix().description().c_str());

  solid::Solver solver{triplets.mesh.unknowns()};
  solver.solve(library, triplets);

  double const error = solid::patch_error(triplets.mesh, solver.x);
  std::printf("after %d steps, displacements of about 1e-3 are off by at most %.1e\n", solver.steps,
              error);
  return error < 1e-12 ? 0 : 1;
}
