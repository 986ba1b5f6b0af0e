#include "runtime/program/trial_build.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>

#include "runtime/device/quirks.hpp"
#include "runtime/program/binary_cache.hpp"
#include "runtime/program/build.hpp"

namespace tilecl::runtime {
namespace {

const BinaryCache::Binary trial_passed{1};
const BinaryCache::Binary trial_failed{0};

std::string trial_key(const Description& device) {
  return fmt::format("trial\n{}\n{}\n{}", device.platform, device.name, device.driver);
}

std::string trial_failure(const Description& device) {
  // It calls a function, so that the driver has to find its library too.
  constexpr const char* source = "kernel void trial(global float* x) { x[get_global_id(0)] = sqrt(*x); }";
  try {
    const cl::Device handle(static_cast<cl_device_id>(device.handle), true);
    const BuildInput input = build_input(device, source, build_options(device));
    const Build build = build_source(cl::Context(handle), handle, input.source, input.options);
    if (build.status == CL_SUCCESS) return {};
    const std::string log = boost::trim_copy(build.log, std::locale::classic());
    return runtime::describe(cl::Error(build.status, "clBuildProgram")) + (log.empty() ? "" : ": " + log);
  } catch (const cl::Error& error) {
    return runtime::describe(error);
  }
}

}  // namespace

std::string build_defect(const Description& device) {
  if (BinaryCache(BinaryCache::default_folder()).find(trial_key(device)) == trial_passed) return {};
  return retried_build_defect(device);
}

std::string retried_build_defect(const Description& device) {
  const BinaryCache cache(BinaryCache::default_folder());
  // PoCL fails when processes compile one source at once.
  const std::optional<File> turn = cache.hold(trial_key(device));
  const std::string failure = trial_failure(device);
  cache.store(trial_key(device), failure.empty() ? trial_passed : trial_failed);
  return failure.empty() ? "" : fmt::format("its driver cannot build a trivial kernel ({})", failure);
}

}  // namespace tilecl::runtime
