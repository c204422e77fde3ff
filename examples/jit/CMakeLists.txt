cmake_minimum_required(VERSION 3.20)
project(columns CXX)

find_package(VPlan 0.1 REQUIRED)
add_executable(columns columns.cc)
target_link_libraries(columns PRIVATE VPlan::VPlan)
