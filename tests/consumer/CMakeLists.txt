# A project that takes emmer by FetchContent, from the git URL in EMMER_URL, or else finds it installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(EMMER_URL)
  find_package(Kokkos REQUIRED)
  # emmer must use the parent's Kokkos, not look for one.
  set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)
  include(FetchContent)
  FetchContent_Declare(emmer GIT_REPOSITORY "${EMMER_URL}" GIT_TAG "${EMMER_COMMIT}")
  FetchContent_MakeAvailable(emmer)
  get_directory_property(folders DIRECTORY "${emmer_SOURCE_DIR}" SUBDIRECTORIES)
else()
  find_package(emmer REQUIRED)
endif()
get_target_property(options emmer::emmer INTERFACE_COMPILE_OPTIONS)
if(folders OR options)
  message(FATAL_ERROR "emmer added programs or flags: ${folders} ${options}")
endif()

# add_consumer(NAME LIBRARY OPTION...)
function(add_consumer name library)
  add_executable(${name} ../../examples/gemv.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_options(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_consumer(from_headers emmer::emmer)
# The library must take this target's instruction set, or the program would not link.
add_consumer(from_library emmer::compiled_gemv -march=native)
add_consumer(with_other_flags emmer::compiled_gemv -O1)

# The definitions of emmer's kernels that an object file holds.
foreach(name from_headers from_library with_other_flags)
  add_test(NAME ${name}_kernels COMMAND "${CMAKE_NM}" --demangle --defined-only $<TARGET_OBJECTS:${name}>)
endforeach()
set_tests_properties(from_library_kernels PROPERTIES FAIL_REGULAR_EXPRESSION "dense::BlockProduct")
set_tests_properties(from_headers_kernels with_other_flags_kernels PROPERTIES PASS_REGULAR_EXPRESSION "dense::BlockProduct")
