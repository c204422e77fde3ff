# One program, with a file for each build system: CMake, Meson, Make and Autotools.
cmake_minimum_required(VERSION 3.20)
project(search C)

add_library(search STATIC search.c)
add_executable(main main.c)
target_link_libraries(main PRIVATE search)

find_package(VPlan REQUIRED)
vplan_vectorize(search)
