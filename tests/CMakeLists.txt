find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(fuzzer|planning_bench|record_sources|program_in_cpp).cpp$")
set(TILECL_TESTS_LEFT_OUT "^$" CACHE STRING "A pattern for the paths of tests that need not be built")
list(FILTER sources EXCLUDE REGEX "${TILECL_TESTS_LEFT_OUT}")
if(NOT MPI_FOUND)
  message(STATUS "MPI is not installed, so the tests of clusters are left out")
  list(FILTER sources EXCLUDE REGEX "/tests/cluster/")
endif()
add_executable(tilecl-tests ${sources})
target_link_libraries(tilecl-tests PRIVATE tilecl_host doctest::doctest nlohmann_json::nlohmann_json OpenCL::OpenCL
  PkgConfig::hdf5 PkgConfig::png PkgConfig::zip ${CMAKE_DL_LIBS})
add_dependencies(tilecl-tests tilecl-formats)
target_compile_definitions(tilecl-tests PRIVATE
  CL_TARGET_OPENCL_VERSION=120 DOCTEST_CONFIG_SUPER_FAST_ASSERTS SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
# The tests' time goes into the kernels; optimising their own code would only slow the build.
target_compile_options(tilecl-tests PRIVATE -O0)
# GCC takes the lasting context that support::context() returns for a part of its arguments.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(tilecl-tests PRIVATE -Wno-dangling-reference)
endif()
add_library(record-sources MODULE support/record_sources.cpp)
target_compile_definitions(record-sources PRIVATE CL_TARGET_OPENCL_VERSION=120)

# Programs that use libtilecl as a user's do. The tests find them beside themselves.
enable_language(C)
set(programs tilecl_program record-sources)
foreach(folder process released)
  foreach(language c cpp)
    set(program tilecl-test-${folder}-${language})
    add_executable(${program} ${folder}/program_in_${language}.${language})
    target_link_libraries(${program} PRIVATE tilecl::tilecl Threads::Threads)
    target_compile_options(${program} PRIVATE -O0)
    list(APPEND programs ${program})
  endforeach()
endforeach()
# With the release's own header it is the binary that a user built then.
target_include_directories(tilecl-test-released-c BEFORE PRIVATE released/include)
# A build of only some tests has no use for the programs.
if(TILECL_TESTS_LEFT_OUT STREQUAL "^$")
  add_dependencies(tilecl-tests ${programs})
endif()

if(MPI_FOUND)
  # Open MPI, kept to this machine. Version 5 starts local ranks without a network, and refuses this option.
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher)
  if(launcher MATCHES OpenRTE)
    set(on_loopback --mca oob_tcp_if_include lo)
  endif()
  set(mpirun_three ${MPIEXEC_EXECUTABLE} --allow-run-as-root --oversubscribe --bind-to none
    --mca pml ob1 --mca btl self,vader ${on_loopback} -n 3)
  list(JOIN mpirun_three " " mpirun_text)
  target_compile_definitions(tilecl-tests PRIVATE MPIRUN_THREE="${mpirun_text}")
  set(launcher_for_python "TILECL_TEST_MPIRUN=${mpirun_text}")
endif()
compile_by_folder(tilecl-tests main.cpp)
# Most families have one file of tests, so they share a unit.
file(GLOB_RECURSE of_operations ops/*.cpp)
set_source_files_properties(${of_operations} PROPERTIES UNITY_GROUP ops)

# Nearly all the tests' time is PoCL compiling a thousand kernels, which it does three times as fast unoptimised.
option(TILECL_TEST_OPTIMISED "Let PoCL optimise the kernels of all tests" OFF)
set(optimised "TILECL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache/optimised;POCL_DEVICES=pthread pthread")
set(usual "TILECL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache/quick;POCL_DEVICES=pthread pthread")
# A later PoCL has to optimise, and needs its other method for the barriers of the GPU shapes; see docs/vendors.md.
find_library(POCL_3_1 libpocl.so.2.10.0)
if(POCL_3_1)
  list(APPEND usual POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable POCL_WORK_GROUP_SPECIALIZATION=0)
else()
  set(for_barriers POCL_WORK_GROUP_METHOD=cbs POCL_WORK_GROUP_SPECIALIZATION=0)
endif()
if(TILECL_TEST_OPTIMISED)
  set(usual ${optimised})
endif()

function(add_check name environment)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "test cases: +0 " TIMEOUT 1800)
endfunction()

if(TARGET tilecl-bench)
  add_check(bench "${usual}" tilecl-bench --shrink 11 --seconds 0.001)
endif()
if(TARGET tilecl-bench-mpi)
  add_check(bench-mpi "${usual}" ${mpirun_three} $<TARGET_FILE:tilecl-bench-mpi> 10)
endif()
# It times private code, which the benchmarks in tools/ cannot reach.
add_executable(tilecl-bench-planning cluster/planning_bench.cpp support/thread_ranks.cpp)
target_link_libraries(tilecl-bench-planning PRIVATE tilecl_host)
if(TILECL_BUILD_BENCH)
  add_check(bench-planning "" tilecl-bench-planning 16 16)
else()
  set_target_properties(tilecl-bench-planning PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
add_check(optimised "${optimised}" tilecl-tests --test-suite=optimised)

# Debian's own Python, which has the NumPy, h5py and Pillow that tools/install-packages installs.
find_program(TILECL_PYTHON python3 HINTS /usr/bin REQUIRED)
add_check(recipes "${usual};TILECL=$<TARGET_FILE:tilecl_program>" ${TILECL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/recipes/test_recipes.py)
add_check(manual "${usual};TILECL=$<TARGET_FILE:tilecl_program>" ${TILECL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/recipes/test_manual.py)
add_check(kills "${usual};${for_barriers}" ${TILECL_PYTHON} ${PROJECT_SOURCE_DIR}/tools/check-kills.py $<TARGET_FILE:tilecl_program> --kills 8)
if(MPI_FOUND)
  add_check(cluster/hosts "${usual};${for_barriers}" ${TILECL_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/cluster/test_hosts.py
    ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:tilecl_program>)
  set_tests_properties(cluster/hosts PROPERTIES SKIP_RETURN_CODE 77)
endif()
# These need a later NumPy than Debian's, and SciPy. tools/test installs them.
set(TILECL_NUMPY_PYTHON ${PROJECT_BINARY_DIR}/python/bin/python CACHE FILEPATH "Has tests/numpy/requirements.txt")
foreach(part exact functions halves linalg scipy steps table)
  add_check(numpy/${part} "${usual};${for_barriers};LD_LIBRARY_PATH=$<TARGET_FILE_DIR:tilecl>"
    ${TILECL_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/numpy/test_${part}.py)
endforeach()
# They run on the wheel that tools/build-wheel has installed there.
file(GLOB python_tests python/test_*.py)
foreach(file ${python_tests})
  string(REGEX REPLACE ".*/test_(.*).py" "python/\\1" name ${file})
  add_check(${name} "${usual};${for_barriers};${launcher_for_python}"
    ${TILECL_NUMPY_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
endforeach()
set_tests_properties(numpy/functions numpy/linalg numpy/scipy python/aliasing PROPERTIES COST 500)
set_tests_properties(recipes PROPERTIES COST 1000)
# One test for each file, so that CTest can run them side by side.
list(FILTER sources INCLUDE REGEX "_test.cpp$")
foreach(source ${sources})
  file(RELATIVE_PATH file ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REPLACE "_test.cpp" "" name ${file})
  set(program $<TARGET_FILE:tilecl-tests>)
  if(name STREQUAL cluster/ranks)
    list(PREPEND program ${mpirun_three})
  endif()
  add_check(${name} "${usual};${for_barriers}" ${program} --source-file=*/${file} --test-suite-exclude=optimised
    "--test-case-exclude=CLBlast is used*")
  # On a large GPU it takes most of the memory.
  if(name STREQUAL driver/huge)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
# With PoCL's other method, these do not end.
add_check(ops/linalg/clblast "${usual}" tilecl-tests "--test-case=CLBlast is used*")

# It links only in the build that tools/fuzz sets up.
add_executable(tilecl-fuzz EXCLUDE_FROM_ALL fuzz/fuzzer.cpp fuzz/targets.cpp)
target_link_libraries(tilecl-fuzz PRIVATE tilecl_host PkgConfig::hdf5)
add_dependencies(tilecl-fuzz tilecl-formats)
target_compile_definitions(tilecl-fuzz PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_options(tilecl-fuzz PRIVATE -fsanitize=fuzzer)

# tools/check-package builds and runs the examples of linking; this only shows them to clang-tidy.
add_library(linking-examples OBJECT EXCLUDE_FROM_ALL
  ../examples/linking/from_cpp.cpp ../examples/linking/from_opencl.cpp)
target_link_libraries(linking-examples PRIVATE tilecl::tilecl)
