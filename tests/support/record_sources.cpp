// A library to preload. It saves the source of each program that is built in the folder $RECORDED_SOURCES.
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) cl_program clCreateProgramWithSource(
    cl_context context, cl_uint count, const char** strings, const size_t* lengths, cl_int* errcode_ret) {
  const std::string source =
      lengths != nullptr && lengths[0] > 0 ? std::string(strings[0], lengths[0]) : strings[0];
  if (const char* folder = std::getenv("RECORDED_SOURCES"))
    std::ofstream(std::string(folder) + '/' + std::to_string(std::hash<std::string>{}(source)) + ".cl")
        << source;
  return reinterpret_cast<decltype(&clCreateProgramWithSource)>(dlsym(RTLD_NEXT, __func__))(
      context, count, strings, lengths, errcode_ret);
}
