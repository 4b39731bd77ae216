find_package(GTest REQUIRED)

option(EMMER_EMULATE_GPUS "On a host backend, also build the suites that emulate the GPU kernels" ON)
set(EMMER_OMITTED_SUITES "^$" CACHE STRING "A regular expression for the test suites not to build")
set(EMMER_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data" CACHE STRING
  "The folder with matrices/ and mtx-format/; without it the data tests are skipped")
if(NOT IS_DIRECTORY "${EMMER_DATA_DIR}/matrices")
  message(STATUS "emmer: no test data in ${EMMER_DATA_DIR}, so the data tests will be skipped")
endif()

add_library(emmer_test_main OBJECT support/main.cpp)
target_link_libraries(emmer_test_main PUBLIC emmer_program GTest::gtest)
target_include_directories(emmer_test_main PUBLIC .)
# icpx's main would flush denormals, which the references must tell apart. fast_math_test covers that mode.
target_compile_options(emmer_test_main PRIVATE $<$<CXX_COMPILER_ID:IntelLLVM>:-no-ftz>)

add_library(emmer_fft_reference STATIC support/fft_reference.cpp support/spectral_reference.cpp)
target_link_libraries(emmer_fft_reference PRIVATE emmer_program)
target_include_directories(emmer_fft_reference PRIVATE .)

set(suites sort/sort sort/bitonic sort/segments sort/chunks sort/permute sort/particles
  sort/team_sort sort/sort_memory sort/bad_orders
  fft/fft fft/spectral fft/fft_plan fft/convolve fft/fft_memory fft/fft_shift fft/team_fft
  sparse/spmv sparse/sparse_snapshot sparse/blocks sparse/assembly sparse/team_spmv
  dense/gemv dense/gemv_batch dense/team_gemv io/matrix_market
  core/views core/context core/overlap core/validate_macro core/stops backend/vectors backend/fast_math
  tune/tuner tune/tune_search tune/tuning_run)
find_package(nlohmann_json 3.9 QUIET)
if(nlohmann_json_FOUND)
  list(APPEND suites tune/tune_files)
else()
  message(STATUS "emmer: nlohmann/json was not found, so <emmer/tune_json.hpp> will not be tested")
endif()
find_package(KokkosKernels QUIET)
if(TARGET Kokkos::kokkoskernels)
  list(APPEND suites sparse/kokkos_kernels)
else()
  message(STATUS "emmer: Kokkos Kernels was not found, so its matrices will not be tested")
endif()
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  list(APPEND suites backend/host_and_device)
  if(Kokkos_ENABLE_CUDA)
    list(APPEND suites backend/small_card)
    if(EMMER_EXECUTION_SPACE STREQUAL "default")
      list(APPEND suites backend/cuda_graph)
    endif()
  endif()
else()
  list(APPEND suites backend/float_exceptions backend/debug_scratch sort/vector_sort sort/sorted_runs)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND suites backend/mixed)
  endif()

  # The cases must fail to compile, so it is the test that builds them.
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    add_library(emmer_misuse OBJECT EXCLUDE_FROM_ALL misuse/cases.cpp)
    target_link_libraries(emmer_misuse PRIVATE emmer_program)
    target_compile_options(emmer_misuse PRIVATE -fsyntax-only -w -fdiagnostics-color=never
      -ftemplate-backtrace-limit=0 $<IF:$<CXX_COMPILER_ID:GNU>,-fmax-errors=0,-ferror-limit=0>)
    add_test(NAME Misuse.GivesOurSentenceAsTheFirstError
      COMMAND "${CMAKE_COMMAND}" "-DBUILD=${CMAKE_BINARY_DIR}" -DTARGET=emmer_misuse
        -DCOMPILER=${CMAKE_CXX_COMPILER_ID} -P "${CMAKE_CURRENT_SOURCE_DIR}/misuse/check.cmake")
  endif()

  # A GPU's compiler would take the emulated kernels for device code.
  if(EMMER_EMULATE_GPUS)
    list(PREPEND suites sort/emulated_sort sort/emulated_particles fft/emulated_fft fft/emulated_spectral
      sparse/emulated_spmv dense/emulated_gemv)
  endif()
  target_compile_definitions(emmer_test_main PUBLIC EMMER_TEST_EMULATED)

  # The long-double reference takes most of the FFT tests' time, and is not what sanitizers are for.
  target_compile_options(emmer_fft_reference PRIVATE -O2 -fno-sanitize=all)

  # With FFTW, the tests hold errors to a multiple of its own. Without it they use fixed bounds.
  find_path(FFTW_INCLUDE_DIR fftw3.h)
  find_library(FFTW_fftw3f_LIBRARY fftw3f)
  find_library(FFTW_fftw3_LIBRARY fftw3)
  if(FFTW_INCLUDE_DIR AND FFTW_fftw3f_LIBRARY AND FFTW_fftw3_LIBRARY)
    target_link_libraries(emmer_fft_reference PRIVATE "${FFTW_fftw3f_LIBRARY}" "${FFTW_fftw3_LIBRARY}")
    target_include_directories(emmer_fft_reference SYSTEM PRIVATE "${FFTW_INCLUDE_DIR}")
    target_compile_definitions(emmer_fft_reference PRIVATE EMMER_WITH_FFTW)
  endif()
endif()

include(GoogleTest)
list(FILTER suites EXCLUDE REGEX "${EMMER_OMITTED_SUITES}")
foreach(path IN LISTS suites)
  cmake_path(GET path FILENAME suite)
  add_executable(${suite}_test ${path}_test.cpp)
  target_link_libraries(${suite}_test PRIVATE emmer_test_main)
  gtest_discover_tests(${suite}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_TYPES)
endforeach()
# The others take all from the headers.
function(emmer_link_suites library)
  foreach(suite IN LISTS ARGN)
    if(TARGET ${suite}_test)
      target_link_libraries(${suite}_test PRIVATE ${library})
    endif()
  endforeach()
endfunction()
emmer_link_suites(emmer::compiled_sort sort particles segments chunks sort_memory tune_files)
emmer_link_suites(emmer::compiled_fft fft spectral convolve fft_memory cuda_graph)
emmer_link_suites(emmer::compiled_spmv spmv sparse_snapshot blocks assembly kokkos_kernels)
emmer_link_suites(emmer::compiled_gemv gemv gemv_batch)
emmer_link_suites(emmer::compiled context stops validate_macro host_and_device small_card float_exceptions)
emmer_link_suites(emmer_fft_reference fft spectral convolve fft_shift team_fft emulated_fft emulated_spectral)
# Their time goes to switching fibers, so optimizing or inlining their unrolled kernels would only slow the build.
foreach(family sort particles fft spectral spmv gemv)
  if(TARGET emulated_${family}_test)
    target_compile_options(emulated_${family}_test PRIVATE -Og)
    target_compile_definitions(emulated_${family}_test PRIVATE KOKKOS_IMPL_HOST_FORCEINLINE_FUNCTION=inline)
    # A GPU faults on a misaligned load, so these keep that check where the others go without.
    if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*undefined")
      target_compile_options(emulated_${family}_test PRIVATE -fsanitize=alignment)
    endif()
  endif()
endforeach()
if(TARGET fast_math_test)
  target_compile_options(fast_math_test PRIVATE -ffast-math)
  target_link_options(fast_math_test PRIVATE -ffast-math)
endif()
if(TARGET mixed_test)
  # With little inlining, the linker gets the most chances to mix the two.
  foreach(width narrow wide)
    add_library(emmer_${width}_work OBJECT backend/mixed/work.cpp)
    target_link_libraries(emmer_${width}_work PRIVATE emmer_program GTest::gtest)
    target_include_directories(emmer_${width}_work PRIVATE .)
    target_compile_definitions(emmer_${width}_work PRIVATE EMMER_WORK=${width})
    target_compile_options(emmer_${width}_work PRIVATE -Og $<IF:$<STREQUAL:${width},wide>,-mavx2,-mno-avx>)
    target_link_libraries(mixed_test PRIVATE emmer_${width}_work)
  endforeach()
endif()
if(TARGET debug_scratch_test)
  target_compile_definitions(debug_scratch_test PRIVATE KOKKOS_ENABLE_DEBUG=)
endif()
if(TARGET tune_files_test)
  target_link_libraries(tune_files_test PRIVATE nlohmann_json::nlohmann_json)
endif()
if(TARGET kokkos_kernels_test)
  target_link_libraries(kokkos_kernels_test PRIVATE Kokkos::kokkoskernels)
endif()
foreach(suite matrix_market sparse_snapshot)
  if(TARGET ${suite}_test)
    target_compile_definitions(${suite}_test PRIVATE EMMER_DATA_DIR="${EMMER_DATA_DIR}")
  endif()
endforeach()

# Most of a small suite's time goes to these headers. Some suites have flags that change them.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT TARGET host_and_device_test)
  target_precompile_headers(emmer_test_main PRIVATE <gtest/gtest.h> <Kokkos_Core.hpp>)
  list(FILTER suites EXCLUDE REGEX "fast_math|debug_scratch|emulated")
  foreach(path IN LISTS suites)
    cmake_path(GET path FILENAME suite)
    target_precompile_headers(${suite}_test REUSE_FROM emmer_test_main)
  endforeach()
endif()

# For a platform that is too slow for the other suites.
add_executable(vector_kernels_test EXCLUDE_FROM_ALL backend/vector_kernels_test.cpp)
target_link_libraries(vector_kernels_test PRIVATE emmer_test_main emmer_fft_reference)

add_executable(huge_test EXCLUDE_FROM_ALL core/huge_test.cpp)
target_link_libraries(huge_test PRIVATE emmer_test_main emmer::compiled)

if(TARGET emmer::mpi)
  add_subdirectory(mpi)
else()
  message(STATUS "emmer: MPI was not found, so <emmer/mpi.hpp> will not be tested")
endif()
