cmake_minimum_required(VERSION 3.20)
project(interpret CXX)

find_package(VPlan 0.1 REQUIRED)
add_executable(interpret interpret.cc)
target_link_libraries(interpret PRIVATE VPlan::VPlan)
