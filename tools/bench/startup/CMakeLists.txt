# Two programs that do the same, for timing from start to exit.
add_executable(tilecl-start-bare bare.cpp)
target_link_libraries(tilecl-start-bare PRIVATE OpenCL::OpenCL)
add_executable(tilecl-start elementwise.cpp)
target_link_libraries(tilecl-start PRIVATE tilecl::tilecl)
