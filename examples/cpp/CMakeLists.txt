cmake_minimum_required(VERSION 3.20)
project(convfuse_example LANGUAGES CXX)

find_package(convfuse REQUIRED)
add_executable(example main.cpp)
target_link_libraries(example PRIVATE convfuse::convfuse)
