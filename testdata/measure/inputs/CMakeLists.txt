cmake_minimum_required(VERSION 3.20)
project(app C)

add_library(kernels SHARED kernels.c)
add_executable(app app.c)
target_link_libraries(app kernels)
