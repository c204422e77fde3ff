cmake_minimum_required(VERSION 3.20)
project(optimize CXX)

find_package(VPlan 0.1 REQUIRED)
add_executable(optimize optimize.cc)
target_link_libraries(optimize PRIVATE VPlan::VPlan)
