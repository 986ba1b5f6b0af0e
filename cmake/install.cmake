# The installed tree finds its parts by relative paths, so it may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tilecl)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(tilecl_program PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS tilecl EXPORT tilecl-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS tilecl_program)
install(DIRECTORY host/include/tilecl TYPE INCLUDE PATTERN mpi.hpp EXCLUDE)
install(EXPORT tilecl-targets NAMESPACE tilecl:: DESTINATION ${package_folder})
write_basic_package_version_file(tilecl-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tilecl-config.cmake ${PROJECT_BINARY_DIR}/tilecl-config-version.cmake
  DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tilecl.pc.in tilecl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilecl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES docs/job.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tilecl)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/tilecl PATTERN *.out.* EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES docs/tilecl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CONTRIBUTING.md TYPE DOC)
# The manual links to the examples beside it.
file(RELATIVE_PATH doc_to_examples ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tilecl/examples)
file(CREATE_LINK ${doc_to_examples} ${PROJECT_BINARY_DIR}/examples SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/examples TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN tilecl.1 EXCLUDE)

# A package of its own, so that only those who want MPI have to install it.
if(MPI_FOUND)
  set_target_properties(tilecl-mpi PROPERTIES EXPORT_NAME mpi INSTALL_RPATH $ORIGIN)
  install(TARGETS tilecl-mpi EXPORT tilecl-mpi-targets COMPONENT mpi)
  install(FILES host/include/tilecl/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilecl COMPONENT mpi)
  install(EXPORT tilecl-mpi-targets NAMESPACE tilecl:: DESTINATION ${package_folder} COMPONENT mpi)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilecl project" CACHE STRING "The maintainer that the packages name")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_CORE_PACKAGE_NAME tilecl)
set(CPACK_DEBIAN_CORE_DESCRIPTION "Runs NumPy-style expressions, JSON jobs and your own kernels on any OpenCL device.")
set(CPACK_DEBIAN_CORE_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_CORE_PACKAGE_SUGGESTS "ocl-icd-opencl-dev, tilecl-mpi")
set(CPACK_DEBIAN_MPI_DESCRIPTION "Shares tilecl's work among the ranks of an MPI program.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "tilecl (= ${PROJECT_VERSION}), openmpi-bin")
include(CPack)
