file(GLOB sources CONFIGURE_DEPENDS prepare/*.cpp)
add_executable(quoth-prepare ${sources})
target_include_directories(quoth-prepare PRIVATE .)
target_link_libraries(quoth-prepare PRIVATE quoth_inputs quoth_datasets quoth_cli11)
