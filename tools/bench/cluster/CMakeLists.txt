add_executable(tilecl-bench-mpi main.cpp)
target_link_libraries(tilecl-bench-mpi PRIVATE tilecl::mpi fmt::fmt)
target_compile_options(tilecl-bench-mpi PRIVATE -fno-math-errno)
