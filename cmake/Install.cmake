include(CMakePackageConfigHelpers)

set(emmer_package_dir "${CMAKE_INSTALL_DATADIR}/cmake/emmer")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/emmerConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(TARGETS emmer EXPORT emmerTargets)
install(EXPORT emmerTargets NAMESPACE emmer:: DESTINATION "${emmer_package_dir}")
install(DIRECTORY include/emmer TYPE INCLUDE)
install(DIRECTORY src DESTINATION "${emmer_package_dir}")
install(FILES cmake/emmerConfig.cmake cmake/emmerCheckKokkos.cmake cmake/emmerCompiled.cmake cmake/emmerMpi.cmake
  "${PROJECT_BINARY_DIR}/emmerConfigVersion.cmake" DESTINATION "${emmer_package_dir}")
install(FILES LICENSE TYPE DOC)
