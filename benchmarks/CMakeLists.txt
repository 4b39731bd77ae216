find_package(benchmark REQUIRED)
include("${PROJECT_SOURCE_DIR}/cmake/Peers.cmake")

add_library(emmer_harness OBJECT harness.cpp)
target_link_libraries(emmer_harness PUBLIC emmer_program benchmark::benchmark)

add_executable(bench_sort sort/suite.cpp sort/arrays.cpp sort/segments.cpp sort/teams.cpp
  sort/bitonic.cpp sort/chunks.cpp)
add_executable(bench_fft fft/suite.cpp fft/ours.cpp)
foreach(family spmv gemv)
  add_executable(bench_${family} ${family}.cpp)
endforeach()
foreach(family sort fft spmv gemv)
  target_link_libraries(bench_${family} PRIVATE emmer_harness)
endforeach()

emmer_link_peers(bench_sort CUB VQSORT GNU_PARALLEL)
# MKL also defines FFTW's functions, so FFTW must come first for its rows to be its own.
emmer_link_peers(bench_fft CUFFT FFTW MKL)
emmer_link_peers(bench_spmv CUSPARSE KOKKOS_KERNELS)
emmer_link_peers(bench_gemv CUBLAS OPENBLAS)
