# This folder also builds on its own, against an installed emmer.
cmake_minimum_required(VERSION 3.22)
project(emmer_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(emmer 0.1 REQUIRED)
  enable_testing()
endif()

foreach(name sort bin_particles fft poisson matched_filter spmv gemv tour)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE emmer::emmer $<TARGET_NAME_IF_EXISTS:emmer_program>)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()

# These take a Matrix Market file: one of their own, and those of the test data if it is there.
set(conjugate_gradients_files bar 1138_bus bcsstk13)
set(pagerank_files links cage8 luxembourg_osm)
foreach(name conjugate_gradients pagerank)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE emmer::emmer $<TARGET_NAME_IF_EXISTS:emmer_program>)
  foreach(file IN LISTS ${name}_files)
    foreach(folder "${PROJECT_SOURCE_DIR}" ${EMMER_DATA_DIR})
      if(EXISTS "${folder}/matrices/${file}.mtx")
        add_test(NAME example_${name}_${file} COMMAND example_${name} "${folder}/matrices/${file}.mtx")
      endif()
    endforeach()
  endforeach()
endforeach()
