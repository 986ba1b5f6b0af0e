#include "runtime/launch/user_kernel.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/quirks.hpp"
#include "runtime/launch/split_source.hpp"

namespace tilecl::runtime {

UserKernel::UserKernel(Programs& programs, const Description& device, UserSource source, std::string name)
    : programs_(programs), device_(device), source_(std::move(source)), name_(std::move(name)) {
  const cl::Kernel plain(programs.user_program(source_).handle, name_.c_str());
  const cl::Device handle(static_cast<cl_device_id>(device.handle), true);
  std::ranges::copy(plain.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(handle),
                    needs_.required_local.begin());
  needs_.most_items = plain.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle);
  needs_.local_bytes = plain.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(handle);
}

const UserKernel::Plan& UserKernel::plan(const Range& range, const Arguments& arguments) {
  std::uint64_t local_bytes = needs_.local_bytes;
  for (const Arguments::Item& item : arguments.items())
    local_bytes += item.type == ArgumentType::local ? item.size : 0;
  if (local_bytes > device_.limits.local) {
    fail(Blame::request,
         "it needs {} bytes of local memory, which passes the limit local={} ({} bytes) of {}", local_bytes,
         size_text(device_.limits.local), device_.limits.local, device_.name);
  }
  if (planned_for_ == range) return plan_;

  const Range complete = with_local(range, needs_, device_);
  const std::string limit = passed_limit(complete, device_.limits);
  if (!limit.empty() && !range.may_split)
    fail(Blame::request, "its range passes the limit {} on {}, and 'split' is false", limit, device_.name);
  planned_for_ = range;
  return plan_ = {complete, !limit.empty(),
                  complete.group_items() > needs_.most_items && !large_group_prelude(device_).empty()};
}

BoundKernel& UserKernel::whole() {
  BoundKernel& kernel = whole_.at(plan_.has_large_groups ? 1 : 0);
  if (kernel.handle()() == nullptr) kernel = build(source_.text);
  return kernel;
}

BoundKernel& UserKernel::split(const SplitForm& form) {
  const Range& range = plan_.range;
  BoundKernel& kernel = split_[{plan_.has_large_groups, form}];
  try {
    if (kernel.handle()() == nullptr) kernel = build(split_source(source_, form));
  } catch (const Error& error) {
    fail(error.blame(), "its range passes the limit {} and cannot be split: {}",
         passed_limit(range, device_.limits), error.what());
  }
  return kernel;
}

BoundKernel UserKernel::build(std::string text) {
  if (plan_.has_large_groups) text.insert(0, large_group_prelude(device_));
  const UserSource variant{std::move(text), source_.options, source_.is_complete};
  const UserProgram& program =
      programs_.user_program(variant.text == source_.text ? variant : without_warnings(variant));
  programs_.claim_variables(source_, name_, program);
  return BoundKernel({program.handle, name_.c_str()});
}

}  // namespace tilecl::runtime
