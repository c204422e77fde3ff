# An ordinary C project, to try CC=vplan-clang and vplan-opt -p on. The directories beside this
# file are projects of their own.
cmake_minimum_required(VERSION 3.20)
project(loops C)

file(GLOB sources *.c)
add_library(loops ${sources})
