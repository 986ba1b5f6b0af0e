# The objects are a library of their own so that the tests can reach what libtilecl hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(host/mpi/[a-z_]+|lasting_statics|libraries/module).cpp$")
# The code that needs an optional library is in the folder of that library's name.
foreach(library tiff jpeg sndfile)
  if(${library}_FOUND)
    file(GLOB users io/${library}/*.cpp)
    set_source_files_properties(${users} PROPERTIES INCLUDE_DIRECTORIES "${${library}_INCLUDE_DIRS}")
  else()
    list(FILTER sources EXCLUDE REGEX "/host/io/${library}/")
    string(TOUPPER TILECL_WITHOUT_${library} macro)
    set_property(SOURCE io/libraries/left_out.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
  endif()
endforeach()
add_library(tilecl_host OBJECT ${sources})
target_include_directories(tilecl_host PUBLIC include)
target_compile_definitions(tilecl_host PRIVATE TILECL_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=120)
target_include_directories(tilecl_host SYSTEM PRIVATE ${VKFFT_FOLDER}
  ${hdf5_INCLUDE_DIRS} ${png_INCLUDE_DIRS} ${zip_INCLUDE_DIRS} ${zlib_INCLUDE_DIRS})
# No over-aligned state crosses into code from another compiler, so the note about its ABI is noise.
set_source_files_properties(ops/reduce/reducers.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
# VkFFT's 30,000 lines only write kernels, and would take minutes to optimise.
set_source_files_properties(ops/fourier/vkfft_adapter.cpp PROPERTIES COMPILE_OPTIONS -O0)
# More optimisation of Eigen's templates would double their time to build.
set_source_files_properties(ops/linalg/eigen_adapter.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g0")
compile_by_folder(tilecl_host ops/elementwise/functions.cpp ops/elementwise/cpp_names.cpp ops/reduce/reducers.cpp
  ops/fourier/vkfft_adapter.cpp ops/linalg/eigen_adapter.cpp)
target_link_libraries(tilecl_host PUBLIC tilecl_runtime
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash FastFloat::fast_float tsl::robin_map
          clblast Eigen3::Eigen PkgConfig::clfft OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_library(tilecl SHARED lasting_statics.cpp)
add_library(tilecl::tilecl ALIAS tilecl)
target_link_libraries(tilecl PRIVATE tilecl_host)
target_include_directories(tilecl PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# A project that has enabled only C would fail on the plain feature.
target_compile_features(tilecl INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
# Hidden visibility still exports the standard library's templates; the version script does not.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(tilecl PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
# Its static objects last, and so does its code, for the handlers that it has run at exit.
target_link_options(tilecl PRIVATE LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete)
set_target_properties(tilecl PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})

# libtilecl loads each of these when a file first needs its library.
add_custom_target(tilecl-formats)
add_dependencies(tilecl tilecl-formats)
function(add_format_module name symbols library)
  add_library(tilecl-${name} MODULE io/libraries/module.cpp)
  target_include_directories(tilecl-${name} PRIVATE ${PROJECT_SOURCE_DIR} include)
  target_compile_definitions(tilecl-${name} PRIVATE
    TILECL_LIBRARY_HEADER="host/io/libraries/${name}.hpp" TILECL_LIBRARY_SYMBOLS=${symbols})
  target_link_libraries(tilecl-${name} PRIVATE ${library})
  set_target_properties(tilecl-${name} PROPERTIES SUFFIX .so.${PROJECT_VERSION})
  add_dependencies(tilecl-formats tilecl-${name})
  set_property(GLOBAL APPEND PROPERTY TILECL_FORMAT_MODULES tilecl-${name})
endfunction()
add_format_module(csv CsvSymbols ${CSV_LIBRARY})
add_format_module(hdf5 Hdf5Symbols PkgConfig::hdf5)
add_format_module(png PngSymbols PkgConfig::png)
add_format_module(zip ZipSymbols PkgConfig::zip)
add_format_module(zlib ZlibSymbols PkgConfig::zlib)
if(tiff_FOUND)
  add_format_module(tiff TiffSymbols PkgConfig::tiff)
endif()
if(jpeg_FOUND)
  add_format_module(jpeg JpegSymbols PkgConfig::jpeg)
endif()
if(sndfile_FOUND)
  add_format_module(sndfile SndfileSymbols PkgConfig::sndfile)
endif()

if(MPI_FOUND)
  add_subdirectory(mpi)
endif()
