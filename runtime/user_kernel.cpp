#include "runtime/user_kernel.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text.hpp"

namespace tilecl::runtime {

UserKernel::UserKernel(Programs& programs, const Description& device, UserSource source, std::string name)
    : programs_(programs),
      device_(device),
      source_(std::move(source)),
      name_(std::move(name)),
      whole_(programs.user_program(source_).handle, name_.c_str()) {
  const cl::Device handle(static_cast<cl_device_id>(device.handle), true);
  std::ranges::copy(whole_.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(handle),
                    needs_.required_local.begin());
  needs_.most_items = whole_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle);
  needs_.local_bytes = whole_.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(handle);
}

const UserKernel::Plan& UserKernel::plan(const Range& range, const Arguments& arguments) {
  std::uint64_t local_bytes = needs_.local_bytes;
  for (const Arguments::Item& item : arguments.items()) local_bytes += item.is_local ? item.size : 0;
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
  return plan_ = {complete, !limit.empty()};
}

cl::Kernel& UserKernel::split(const Triple& origin) {
  cl::Kernel& kernel = split_[{plan_.range.axes, plan_.range.groups(), plan_.range.offset, origin}];
  if (kernel() == nullptr) {
    UserSource source = source_;
    source.text.insert(0, split_prelude(plan_.range, origin));
    kernel = cl::Kernel(programs_.user_program(source).handle, name_.c_str());
  }
  return kernel;
}

}  // namespace tilecl::runtime
