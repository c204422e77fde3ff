cmake_minimum_required(VERSION 3.20)
project(halve_by_multiplying CXX)

find_package(VPlan 0.1 REQUIRED)
add_executable(halve_by_multiplying halve_by_multiplying.cc)
target_link_libraries(halve_by_multiplying PRIVATE VPlan::VPlan)
