find_package(benchmark REQUIRED)
include("${PROJECT_SOURCE_DIR}/cmake/Peers.cmake")

add_library(emmer_harness OBJECT harness.cpp)
target_link_libraries(emmer_harness PUBLIC emmer_program benchmark::benchmark)

add_executable(bench_sort sort/suite.cpp sort/arrays.cpp sort/segments.cpp sort/teams.cpp
  sort/bitonic.cpp sort/chunks.cpp)
foreach(family fft spmv gemv)
  add_executable(bench_${family} ${family}.cpp)
endforeach()
foreach(family sort fft spmv gemv)
  target_link_libraries(bench_${family} PRIVATE emmer_harness)
endforeach()

emmer_link_peers(bench_sort CUB VQSORT GNU_PARALLEL)
emmer_link_peers(bench_fft CUFFT FFTW)
emmer_link_peers(bench_spmv CUSPARSE KOKKOS_KERNELS)
emmer_link_peers(bench_gemv CUBLAS OPENBLAS)
