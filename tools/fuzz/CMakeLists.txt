# These two parsers belong to the trainer, but need no LibTorch.
add_library(quoth_fuzz OBJECT fuzz.cpp ${PROJECT_SOURCE_DIR}/src/train/checkpoint.cpp
                              ${PROJECT_SOURCE_DIR}/src/train/data/recipe.cpp)
target_include_directories(quoth_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(quoth_fuzz PUBLIC quoth_server quoth_evaluate)

if(QUOTH_FUZZER)
  add_executable(quoth-fuzz)
  target_link_libraries(quoth-fuzz PRIVATE quoth_fuzz -fsanitize=fuzzer)
endif()
