# Compiled once, rather than in each source that uses it.
quoth_library(cli11 cli11 CLI11::CLI11)
target_compile_definitions(quoth_cli11 PUBLIC CLI11_COMPILE)

if(QUOTH_TRAINER_ONLY)
  add_executable(quoth cli/main.cpp cli/options.cpp cli/output.cpp cli/train.cpp)
  target_compile_definitions(quoth PRIVATE QUOTH_TRAINER_ONLY)
  target_link_libraries(quoth PRIVATE quoth_text)
else()
  file(GLOB assets CONFIGURE_DEPENDS server/assets/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
  foreach(path ${assets})
    cmake_path(GET path FILENAME name)
    file(READ ${path} content)
    string(APPEND cases "  if (name == \"${name}\") return R\"asset(${content})asset\";\n")
  endforeach()
  file(CONFIGURE OUTPUT assets.cpp @ONLY CONTENT [[#include "server/assets.h"
std::string_view quoth::server::get_asset(std::string_view name) {
@cases@  return {};
}
]])
  quoth_library(server server quoth_pipeline)
  target_sources(quoth_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
  target_include_directories(quoth_server PRIVATE .)

  file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
  add_executable(quoth ${sources})
  target_link_libraries(quoth PRIVATE quoth_server quoth_workflows)
endif()
target_include_directories(quoth PRIVATE .)
target_compile_definitions(quoth PRIVATE QUOTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(quoth PRIVATE quoth_cli11)
