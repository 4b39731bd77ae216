#pragma once

// Whether the MPI takes pointers to a GPU's memory. Each MPI is asked in its own way.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string_view>

#include "emmer/backend/instruction_set.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace emmer::detail::inline EMMER_ISA::backend {

/// An MPI that cannot say is taken not to.
inline bool mpi_takes_device_pointers() {
#if defined(CRAY_MPICH_VERSION)
  char const* const setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return setting != nullptr && std::string_view(setting) == "1";
#elif defined(KOKKOS_ENABLE_CUDA) && \
    (defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  return MPIX_Query_hip_support() == 1;
#elif defined(KOKKOS_ENABLE_SYCL) && defined(MPIX_GPU_SUPPORT_ZE)
  return MPIX_Query_ze_support() == 1;
#else
  return false;
#endif
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
