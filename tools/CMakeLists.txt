find_package(nlohmann_json 3.9 REQUIRED)

add_executable(emmer-tune emmer_tune.cpp)
target_link_libraries(emmer-tune PRIVATE emmer_program emmer::compiled nlohmann_json::nlohmann_json)
if(EMMER_INSTALL)
  set_target_properties(emmer-tune PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS emmer-tune)
endif()
