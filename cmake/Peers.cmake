# The libraries that the benchmarks compare with. Each is optional: where one is found,
# emmer_peer_<NAME> lists what to link.

if(EMMER_EXECUTION_SPACE STREQUAL "host" OR NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  find_package(OpenMP QUIET COMPONENTS CXX)

  find_path(FFTW_INCLUDE_DIR fftw3.h)
  set(fftw_libraries)
  foreach(name fftw3f_omp fftw3_omp fftw3f fftw3)
    find_library(FFTW_${name}_LIBRARY ${name})
    list(APPEND fftw_libraries "${FFTW_${name}_LIBRARY}")
  endforeach()
  if(OpenMP_FOUND AND FFTW_INCLUDE_DIR AND NOT fftw_libraries MATCHES NOTFOUND)
    set(emmer_peer_FFTW ${fftw_libraries} OpenMP::OpenMP_CXX)
    set(emmer_peer_FFTW_headers "${FFTW_INCLUDE_DIR}")
  endif()

  # Static, so that the runtimes in MKL's folder stay off the search path, and on GNU's OpenMP.
  find_path(MKL_INCLUDE_DIR mkl_dfti.h HINTS "${MKL_ROOT}" ENV MKLROOT PATH_SUFFIXES include mkl)
  set(mkl_libraries)
  foreach(name intel_lp64 gnu_thread core)
    find_library(MKL_${name}_LIBRARY libmkl_${name}.a HINTS "${MKL_ROOT}" ENV MKLROOT PATH_SUFFIXES lib lib/intel64)
    list(APPEND mkl_libraries "${MKL_${name}_LIBRARY}")
  endforeach()
  if(OpenMP_FOUND AND MKL_INCLUDE_DIR AND NOT mkl_libraries MATCHES NOTFOUND)
    add_library(emmer_mkl INTERFACE)
    # Searched last, since it may hold another compiler's omp.h.
    target_compile_options(emmer_mkl INTERFACE "-idirafter${MKL_INCLUDE_DIR}")
    target_link_libraries(emmer_mkl INTERFACE
      -Wl,--start-group ${mkl_libraries} -Wl,--end-group OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
    set(emmer_peer_MKL emmer_mkl)
  endif()

  # The OpenMP build comes first, since the pthread one gets a single thread under OMP_PROC_BIND.
  find_path(OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-openmp openblas)
  find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp)
  if(OPENBLAS_INCLUDE_DIR AND OPENBLAS_LIBRARY)
    set(emmer_peer_OPENBLAS "${OPENBLAS_LIBRARY}")
    set(emmer_peer_OPENBLAS_headers "${OPENBLAS_INCLUDE_DIR}")
  endif()

  # Releases before 1.1 have another interface to vqsort.
  find_package(hwy 1.1 CONFIG QUIET)
  if(TARGET hwy::hwy_contrib)
    set(emmer_peer_VQSORT hwy::hwy_contrib)
  endif()

  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(__GLIBCXX__ version EMMER_HAS_LIBSTDCXX)
  if(EMMER_HAS_LIBSTDCXX AND OpenMP_FOUND)
    set(emmer_peer_GNU_PARALLEL OpenMP::OpenMP_CXX)
  endif()
elseif(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cudart)
    set(emmer_peer_CUB CUDA::cudart)
  endif()
  foreach(name cufft cusparse cublas)
    string(TOUPPER ${name} peer)
    if(TARGET CUDA::${name})
      set(emmer_peer_${peer} CUDA::${name})
    endif()
  endforeach()
endif()

find_package(KokkosKernels QUIET)
if(TARGET Kokkos::kokkoskernels)
  set(emmer_peer_KOKKOS_KERNELS Kokkos::kokkoskernels)
endif()

# Links those of the named peers that were found, and defines EMMER_WITH_<NAME> for each.
function(emmer_link_peers target)
  foreach(peer IN LISTS ARGN)
    if(emmer_peer_${peer})
      message(STATUS "emmer: peer ${peer}: found")
      target_link_libraries(${target} PRIVATE ${emmer_peer_${peer}})
      target_include_directories(${target} SYSTEM PRIVATE ${emmer_peer_${peer}_headers})
      target_compile_definitions(${target} PRIVATE EMMER_WITH_${peer})
    else()
      message(STATUS "emmer: peer ${peer}: not found, or not for this backend")
    endif()
  endforeach()
endfunction()
