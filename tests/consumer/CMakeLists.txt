# A project that takes emmer by FetchContent, from the git URL in EMMER_URL.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(Kokkos REQUIRED)
# emmer must use the parent's Kokkos, not look for one.
set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)

include(FetchContent)
FetchContent_Declare(emmer GIT_REPOSITORY "${EMMER_URL}" GIT_TAG "${EMMER_COMMIT}")
FetchContent_MakeAvailable(emmer)

get_directory_property(targets DIRECTORY "${emmer_SOURCE_DIR}" BUILDSYSTEM_TARGETS)
get_directory_property(folders DIRECTORY "${emmer_SOURCE_DIR}" SUBDIRECTORIES)
get_target_property(options emmer::emmer INTERFACE_COMPILE_OPTIONS)
if(NOT targets STREQUAL "emmer" OR folders OR options)
  message(FATAL_ERROR "emmer added more than its headers: ${targets} ${folders} ${options}")
endif()

add_executable(consumer "${emmer_SOURCE_DIR}/examples/gemv.cpp")
target_link_libraries(consumer PRIVATE emmer::emmer)
