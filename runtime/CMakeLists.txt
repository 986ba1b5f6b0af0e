set(kernel_folder ${PROJECT_SOURCE_DIR}/kernels)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${kernel_folder}/*.cl ${kernel_folder}/*.h)
add_custom_command(
  OUTPUT embedded_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${kernel_folder} -DOUTPUT=embedded_sources.cpp -P ${embed}
  DEPENDS ${kernels} ${embed}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tilecl_runtime STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_sources.cpp)
target_include_directories(tilecl_runtime PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tilecl_runtime
  PUBLIC fmt::fmt Boost::headers Threads::Threads
  PRIVATE OpenCL::OpenCL OpenCL::HeadersCpp PkgConfig::xxhash nlohmann_json::nlohmann_json)
compile_by_folder(tilecl_runtime ${CMAKE_CURRENT_BINARY_DIR}/embedded_sources.cpp)
