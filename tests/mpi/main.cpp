#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>

#include "mpi/ranks.hpp"

// MPI's profiling interface lets a program stand in front of any call.
int MPI_Isend(void const* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  test::sent.push_back({dest, count});
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  int status = 0;
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    status = RUN_ALL_TESTS();
  }
  MPI_Finalize();
  return status;
}
