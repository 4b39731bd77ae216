add_executable(mpi_test main.cpp items_test.cpp grids_test.cpp matrices_test.cpp routes_test.cpp)
target_link_libraries(mpi_test PRIVATE emmer_program emmer::mpi GTest::gtest
  emmer::compiled_sort emmer::compiled_fft emmer::compiled_spmv)
target_include_directories(mpi_test PRIVATE ..)

foreach(ranks 1 2 3 7)
  emmer_add_test_on_ranks(Mpi.On${ranks}Ranks ${ranks} mpi_test --gtest_brief=1)
endforeach()

function(emmer_expect_abort suite case message)
  emmer_add_test_on_ranks(Mpi.${case} 2 mpi_test --gtest_also_run_disabled_tests --gtest_filter=${suite}.DISABLED_${case})
  set_tests_properties(Mpi.${case} PROPERTIES PASS_REGULAR_EXPRESSION "emmer::mpi::${message}")
endfunction()
emmer_expect_abort(Items AbortOnATargetOfAnotherLength "gather: 1 rows leave and 0 like ones arrive.*on rank 1")
emmer_expect_abort(Items AbortOnRowsOfAnotherWidth "gather: rank 1 did not send the 8 bytes")
emmer_expect_abort(Grids AbortOnOtherAxes "fft: the ranks disagree on the call")
emmer_expect_abort(Grids AbortOnAViewThatIsNotTheBox "fft: the input is 8 x 8, but this rank's box")
emmer_expect_abort(Matrices AbortOnAnotherPattern "refresh_values: the rows have not the pattern")
emmer_expect_abort(Matrices AbortOnTheDiagonalOfRowsDealtOtherwise "diagonal: the rows are not dealt as the columns are")
