cmake_minimum_required(VERSION 3.22)

file(STRINGS include/emmer/core/version.hpp emmer_version REGEX "^#define EMMER_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM emmer_version REPLACE ".* " "")
list(JOIN emmer_version "." emmer_version)
project(emmer VERSION ${emmer_version} LANGUAGES CXX
  DESCRIPTION "Sorts, FFTs and matrix-vector products as Kokkos functors")

option(EMMER_BUILD_TESTS "Build the tests (needs GoogleTest)" OFF)
option(EMMER_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(EMMER_BUILD_EXAMPLES "Build the examples" OFF)
option(EMMER_BUILD_TUNER "Build emmer-tune (needs nlohmann/json)" OFF)
option(EMMER_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_EXTENSIONS OFF)  # Kokkos warns otherwise. This reaches only our own folders.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()
include(cmake/emmerCheckKokkos.cmake)
include(GNUInstallDirs)

add_library(emmer INTERFACE)
add_library(emmer::emmer ALIAS emmer)
target_include_directories(emmer INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(emmer INTERFACE cxx_std_20)
target_link_libraries(emmer INTERFACE Kokkos::kokkos)

include(cmake/emmerMpi.cmake)
include(cmake/emmerCompiled.cmake)
emmer_add_compiled("${PROJECT_SOURCE_DIR}/src")

if(EMMER_INSTALL)
  include(cmake/Install.cmake)
endif()

if(EMMER_BUILD_TESTS OR EMMER_BUILD_BENCHMARKS OR EMMER_BUILD_EXAMPLES OR EMMER_BUILD_TUNER)
  include(cmake/Programs.cmake)
endif()
if(EMMER_BUILD_TUNER)
  add_subdirectory(tools)
endif()
if(EMMER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(EMMER_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(EMMER_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
