find_package(CLI11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tilecl-bench ${sources})
target_link_libraries(tilecl-bench PRIVATE
  tilecl::tilecl CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Boost::headers clblast OpenCL::OpenCL
  OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_compile_definitions(tilecl-bench PRIVATE CL_TARGET_OPENCL_VERSION=120)
# Setting errno would keep sqrt out of vector registers.
set_source_files_properties(loop_peers.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno")
compile_by_folder(tilecl-bench loop_peers.cpp)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 90)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu)
  add_library(tilecl_cuda_peers STATIC ${cuda_sources})
  target_link_libraries(tilecl_cuda_peers PRIVATE
    CUDA::cublas CUDA::cufft CUDA::curand CUDA::cusolver CUDA::cusparse CUDA::cudart_static)
  set_target_properties(tilecl_cuda_peers PROPERTIES CUDA_STANDARD 17)
  target_link_libraries(tilecl-bench PRIVATE tilecl_cuda_peers)
  target_compile_definitions(tilecl-bench PRIVATE TILECL_CUDA_PEERS)
endif()

add_subdirectory(startup)
if(MPI_FOUND)
  add_subdirectory(cluster)
endif()
