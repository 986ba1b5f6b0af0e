add_library(tilecl-mpi SHARED mpi_link.cpp watch.cpp)
add_library(tilecl::mpi ALIAS tilecl-mpi)
target_include_directories(tilecl-mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tilecl-mpi PUBLIC tilecl::tilecl MPI::MPI_CXX PRIVATE Threads::Threads)
target_link_options(tilecl-mpi PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
# It shares a private interface with libtilecl, which therefore loads it by its full version.
set_target_properties(tilecl-mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
