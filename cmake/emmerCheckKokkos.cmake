# find_package(Kokkos 4.5) may refuse another major version, so the version is checked afterwards.
# It is unset where a parent project builds Kokkos itself; <emmer/core/version.hpp> checks that one.
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 4.5)
  message(FATAL_ERROR "emmer needs Kokkos 4.5 or later, but found ${Kokkos_VERSION} in ${Kokkos_DIR}. "
                      "Set Kokkos_ROOT to a newer one.")
endif()
