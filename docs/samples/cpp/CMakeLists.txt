cmake_minimum_required(VERSION 4.4)
project(asker CXX)

find_package(quoth REQUIRED)
add_executable(asker main.cpp)
target_link_libraries(asker PRIVATE quoth::quoth)
