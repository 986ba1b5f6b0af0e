#include "runtime/program/bound_kernel.hpp"

#include "runtime/device/queues.hpp"

namespace tilecl::runtime {

void BoundKernel::bind(cl_uint parameter, const Arguments::Item& item) {
  if (parameter >= values_.size()) values_.resize(parameter + 1);
  std::optional<Arguments::Item>& present = values_[parameter];
  if (present == item) return;
  present.reset();
  if (item.buffer) {
    handle_.setArg(parameter, item.buffer->memory);
    return;
  }
  if (item.type == ArgumentType::local) {
    handle_.setArg(parameter, cl::Local(item.size));
  } else if (item.type == ArgumentType::buffer) {
    handle_.setArg(parameter, cl::Buffer());
  } else {
    handle_.setArg(parameter, item.size, item.value());
  }
  if (item.long_value == nullptr) present = item;
}

void BoundKernel::bind(cl_uint first, const Arguments& arguments) {
  for (const Arguments::Item& item : arguments.items()) bind(first++, item);
}

}  // namespace tilecl::runtime
