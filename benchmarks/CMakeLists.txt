find_package(benchmark REQUIRED)
include("${PROJECT_SOURCE_DIR}/cmake/Peers.cmake")

add_library(emmer_harness OBJECT harness.cpp)
target_link_libraries(emmer_harness PUBLIC emmer_program benchmark::benchmark)

add_executable(bench_sort sort/suite.cpp sort/arrays.cpp sort/segments.cpp sort/teams.cpp
  sort/bitonic.cpp sort/chunks.cpp)
add_executable(bench_fft fft/suite.cpp fft/ours.cpp)
add_executable(bench_spmv spmv/suite.cpp)
add_executable(bench_gemv gemv/suite.cpp gemv/batches.cpp gemv/vectors.cpp)
foreach(family sort fft spmv gemv)
  target_link_libraries(bench_${family} PRIVATE emmer_harness emmer::compiled_${family})
endforeach()

add_executable(bench_spectral spectral/suite.cpp fft/ours.cpp)
target_link_libraries(bench_spectral PRIVATE emmer_harness emmer::compiled_fft)

add_executable(bench_particles particles/suite.cpp)
target_link_libraries(bench_particles PRIVATE emmer_harness emmer::compiled_sort emmer::compiled_fft)

add_executable(bench_solver solver/suite.cpp)
target_link_libraries(bench_solver PRIVATE emmer_harness emmer::compiled_spmv)

add_executable(bench_fft_kernels fft/kernels.cpp)
target_link_libraries(bench_fft_kernels PRIVATE emmer_harness)

add_executable(bench_tune tune/strategies.cpp)
target_link_libraries(bench_tune PRIVATE emmer_program)

emmer_link_peers(bench_sort CUB HIPCUB VQSORT GNU_PARALLEL)
# MKL also defines the functions of FFTW and OpenBLAS, which must come first for their rows to be their own.
emmer_link_peers(bench_fft CUFFT HIPFFT FFTW MKL)
emmer_link_peers(bench_spectral CUFFT HIPFFT FFTW MKL)
emmer_link_peers(bench_particles CUB HIPCUB CUFFT HIPFFT FFTW MKL)
emmer_link_peers(bench_spmv CUSPARSE HIPSPARSE KOKKOS_KERNELS MKL)
emmer_link_peers(bench_solver CUB CUSPARSE HIPSPARSE KOKKOS_KERNELS PETSC)
emmer_link_peers(bench_gemv CUBLAS HIPBLAS OPENBLAS MKL)

if(TARGET emmer::mpi)
  add_executable(bench_mpi mpi/suite.cpp)
  add_executable(bench_traffic mpi/traffic.cpp)
  foreach(program bench_mpi bench_traffic)
    target_link_libraries(${program} PRIVATE emmer_program emmer::mpi
      emmer::compiled_sort emmer::compiled_fft emmer::compiled_spmv)
  endforeach()
  emmer_link_peers(bench_mpi FFTW_MPI HEFFTE KADIS PETSC)
endif()
