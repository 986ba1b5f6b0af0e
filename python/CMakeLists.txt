# The Python package, which scikit-build-core builds from ../pyproject.toml.
cmake_minimum_required(VERSION 3.25)
project(tilecl-python LANGUAGES CXX)

set(TILECL_BUILT "" CACHE PATH "A folder in which tilecl has been built; without one, it is built here")
set(root ${PROJECT_SOURCE_DIR}/..)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
# With nanobind's backend in a package of its own, one wheel serves Python 3.11 and all later ones.
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend
  STABLE_ABI_VERSION 3.11 ${sources})
target_compile_options(_core PRIVATE -O2 -Wall -Wextra $<$<BOOL:${TILECL_WERROR}>:-Werror>)
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH $ORIGIN/_native)
if(TILECL_BUILT)
  target_include_directories(_core PRIVATE ${root}/host/include)
  target_link_libraries(_core PRIVATE ${TILECL_BUILT}/libtilecl.so)
else()
  add_subdirectory(${root} library)
  set(TILECL_BUILT ${tilecl_BINARY_DIR})
  target_link_libraries(_core PRIVATE tilecl::tilecl)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME python)
install(TARGETS _core DESTINATION tilecl)
install(DIRECTORY tilecl DESTINATION . PATTERN __pycache__ EXCLUDE)
install(CODE "set(built \"${TILECL_BUILT}\")\nset(interpreter \"${Python_EXECUTABLE}\")" COMPONENT python)
install(SCRIPT install_native.cmake COMPONENT python)
