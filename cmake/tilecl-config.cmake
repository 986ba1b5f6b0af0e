# find_package(tilecl) gives tilecl::tilecl; with COMPONENTS mpi it also gives tilecl::mpi.
include(${CMAKE_CURRENT_LIST_DIR}/tilecl-targets.cmake)

foreach(component ${tilecl_FIND_COMPONENTS})
  if(component STREQUAL mpi AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/tilecl-mpi-targets.cmake)
    include(CMakeFindDependencyMacro)
    find_dependency(MPI COMPONENTS CXX)
    include(${CMAKE_CURRENT_LIST_DIR}/tilecl-mpi-targets.cmake)
    set(tilecl_mpi_FOUND TRUE)
  elseif(tilecl_FIND_REQUIRED_${component})
    set(tilecl_FOUND FALSE)
    set(tilecl_NOT_FOUND_MESSAGE "This tilecl has no component '${component}'")
  endif()
endforeach()
