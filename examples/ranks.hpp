#pragma once

// What the examples that run across ranks share.

#include <emmer/mpi.hpp>

#include "space.hpp"

using World = emmer::mpi::Context<Space>;

inline double sum_over_ranks(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

/// The exit status of a program that is right(world) on each rank. The Context ends before Kokkos
/// does, and Kokkos before MPI.
inline int run_on_ranks(int argc, char** argv, bool (*is_right)(World const&)) {
  MPI_Init(&argc, &argv);
  int status = 0;
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    World const world(Space{}, MPI_COMM_WORLD);
    status = is_right(world) ? 0 : 1;
  }
  MPI_Finalize();
  return status;
}
