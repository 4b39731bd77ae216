find_package(GTest REQUIRED)

set(EMMER_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE STRING
  "The folder with matrices/ and mtx-format/; without it the data tests are skipped")
if(NOT IS_DIRECTORY "${EMMER_DATA_DIR}/matrices")
  message(STATUS "emmer: no test data in ${EMMER_DATA_DIR}, so the data tests will be skipped")
endif()

add_library(emmer_test_main OBJECT support/main.cpp)
target_link_libraries(emmer_test_main PUBLIC emmer_program GTest::gtest)
target_include_directories(emmer_test_main PUBLIC .)

set(suites sort bitonic segments chunks permute team_sort sort_memory
  fft spmv gemv matrix_market views context overlap validate_macro)
# A GPU's compiler would take the emulated kernels for device code.
if(NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  list(PREPEND suites emulated_sort emulated_gpu)
  target_compile_definitions(emmer_test_main PUBLIC EMMER_TEST_EMULATED)
endif()

include(GoogleTest)
foreach(suite IN LISTS suites)
  add_executable(${suite}_test ${suite}_test.cpp)
  target_link_libraries(${suite}_test PRIVATE emmer_test_main)
  gtest_discover_tests(${suite}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_TYPES)
endforeach()
if(TARGET emulated_sort_test)
  # Its time goes to switching fibers, so optimizing its unrolled kernels would only slow the build.
  target_compile_options(emulated_sort_test PRIVATE -Og)
endif()
target_compile_definitions(matrix_market_test PRIVATE EMMER_DATA_DIR="${EMMER_DATA_DIR}")
