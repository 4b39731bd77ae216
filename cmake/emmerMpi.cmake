# emmer::mpi, where there is an MPI. Nothing else depends on it.

if(NOT TARGET MPI::MPI_CXX)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(TARGET MPI::MPI_CXX AND NOT TARGET emmer::mpi)
  # An imported target would look for MPI's in the folder of its user, who may not have found it.
  add_library(emmer_mpi INTERFACE)
  add_library(emmer::mpi ALIAS emmer_mpi)
  target_link_libraries(emmer_mpi INTERFACE emmer::emmer MPI::MPI_CXX)
endif()
