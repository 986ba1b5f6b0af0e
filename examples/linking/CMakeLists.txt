# A project of its own, which uses an installed tilecl.
cmake_minimum_required(VERSION 3.25)
project(tilecl_examples LANGUAGES C CXX)

if(NOT TARGET tilecl::tilecl)
  find_package(tilecl REQUIRED)
endif()
find_package(OpenCL REQUIRED)

add_executable(from_c from_c.c)
add_executable(from_cpp from_cpp.cpp)
add_executable(from_opencl from_opencl.cpp)
target_link_libraries(from_c PRIVATE tilecl::tilecl)
target_link_libraries(from_cpp PRIVATE tilecl::tilecl)
target_link_libraries(from_opencl PRIVATE tilecl::tilecl OpenCL::OpenCL)
