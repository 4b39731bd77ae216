# What emmer's own tests, benchmarks and examples are built with. None of it reaches users' targets.

set(EMMER_EXECUTION_SPACE default CACHE STRING "Where the tests, benchmarks and examples run: default or host")
set_property(CACHE EMMER_EXECUTION_SPACE PROPERTY STRINGS default host)
option(EMMER_WARNINGS_AS_ERRORS "Build the tests, benchmarks and examples with -Werror" OFF)

if(EMMER_EXECUTION_SPACE STREQUAL "default")
  set(emmer_space Kokkos::DefaultExecutionSpace)
elseif(EMMER_EXECUTION_SPACE STREQUAL "host")
  set(emmer_space Kokkos::DefaultHostExecutionSpace)
else()
  message(FATAL_ERROR "EMMER_EXECUTION_SPACE is '${EMMER_EXECUTION_SPACE}', but must be 'default' or 'host'.")
endif()
message(STATUS "emmer: version ${PROJECT_VERSION}")
message(STATUS "emmer: programs run on ${emmer_space} of Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES})")

add_library(emmer_program INTERFACE)
target_link_libraries(emmer_program INTERFACE emmer::emmer)
target_compile_definitions(emmer_program INTERFACE EMMER_SPACE=${emmer_space})
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  target_compile_options(emmer_program INTERFACE -Wall -Wextra $<$<BOOL:${EMMER_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

function(emmer_add_test_on_ranks name ranks program)
  add_test(NAME ${name} COMMAND "${emmer_SOURCE_DIR}/scripts/on-ranks.sh" ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}" TIMEOUT 300 RUN_SERIAL ON)
endfunction()
