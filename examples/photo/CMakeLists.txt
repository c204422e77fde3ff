# A program with hot loops of its own and of stb's, to try vplan-opt --run on.
cmake_minimum_required(VERSION 3.20)
project(photo C)

add_library(stb stb.c)
add_executable(photo photo.c)
target_link_libraries(photo stb m)
