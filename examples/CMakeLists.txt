# This folder also builds on its own, against an installed emmer.
cmake_minimum_required(VERSION 3.22)
project(emmer_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(emmer 0.1 REQUIRED)
  enable_testing()
endif()

function(emmer_add_examples library)
  foreach(name IN LISTS ARGN)
    add_executable(example_${name} ${name}.cpp)
    target_link_libraries(example_${name} PRIVATE ${library} $<TARGET_NAME_IF_EXISTS:emmer_program>)
  endforeach()
endfunction()

# For a single program, the headers are the quicker to build.
emmer_add_examples(emmer::emmer hello tour)
emmer_add_examples(emmer::compiled_sort sort bin_particles)
emmer_add_examples(emmer::compiled_fft fft poisson channel_pressure taylor_green matched_filter)
emmer_add_examples("emmer::compiled_sort;emmer::compiled_fft" plasma_oscillation)
emmer_add_examples(emmer::compiled_spmv spmv conjugate_gradients pagerank patch_test)
emmer_add_examples(emmer::compiled_gemv gemv tune_gemv)

foreach(name hello sort bin_particles plasma_oscillation fft poisson channel_pressure taylor_green matched_filter
    spmv patch_test gemv tune_gemv tour)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
set_tests_properties(example_hello PROPERTIES PASS_REGULAR_EXPRESSION "-1\n1\\.5\n3\n4\n")

# These take a Matrix Market file: one of their own, and those of the test data if it is there.
set(conjugate_gradients_files bar 1138_bus bcsstk13)
set(pagerank_files links cage8 luxembourg_osm)
foreach(name conjugate_gradients pagerank)
  foreach(file IN LISTS ${name}_files)
    foreach(folder "${PROJECT_SOURCE_DIR}" ${EMMER_DATA_DIR})
      if(EXISTS "${folder}/matrices/${file}.mtx")
        add_test(NAME example_${name}_${file} COMMAND example_${name} "${folder}/matrices/${file}.mtx")
      endif()
    endforeach()
  endforeach()
endforeach()

find_package(nlohmann_json 3.9 QUIET)
if(nlohmann_json_FOUND)
  emmer_add_examples("emmer::emmer;nlohmann_json::nlohmann_json" load_settings)
  if(TARGET emmer-tune)
    add_test(NAME emmer_tune COMMAND emmer-tune --max-input-mib=1 --repeats=1 emmer.json)
    add_test(NAME example_load_settings COMMAND example_load_settings emmer.json)
    set_tests_properties(emmer_tune PROPERTIES FIXTURES_SETUP settings_file)
    set_tests_properties(example_load_settings PROPERTIES FIXTURES_REQUIRED settings_file)
  endif()
endif()
