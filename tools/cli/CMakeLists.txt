find_package(CLI11 REQUIRED)
add_executable(tilecl_program main.cpp commands.cpp crashes.cpp doctor.cpp file_argument.cpp interrupts.cpp
  profile.cpp terminal.cpp)
target_link_libraries(tilecl_program PRIVATE tilecl::tilecl CLI11::CLI11 fmt::fmt Threads::Threads)
set_target_properties(tilecl_program PROPERTIES OUTPUT_NAME tilecl)
# `--mpi` loads it by name, and installing needs it.
if(MPI_FOUND)
  add_dependencies(tilecl_program tilecl-mpi)
endif()
compile_by_folder(tilecl_program)
