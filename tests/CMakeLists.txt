find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(quoth-tests ${sources})
target_include_directories(quoth-tests PRIVATE .)
target_link_libraries(quoth-tests PRIVATE quoth_pipeline quoth_train GTest::gtest_main rapidcheck)
