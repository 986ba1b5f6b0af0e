#include "host/ops/linalg/algebra_kernel.hpp"

#include <fmt/format.h>

#include "host/codegen/item_functions.hpp"
#include "host/codegen/launch.hpp"

namespace tilecl::detail {
namespace {

runtime::Kernel& built(runtime::Device& device, std::string_view name, DType dtype, std::int64_t group,
                       std::vector<Define> defines, std::span<const ItemFunction> item_functions) {
  for (const Define& define : group_defines(device, group)) defines.push_back(define);
  defines.push_back({"IS_COMPLEX", kind_of(dtype) == Kind::complex ? 1 : 0});
  const std::string preamble =
      fmt::format("#define VALUE {}\n#define REAL {}\n#define BITS {}\n#include \"linalg/algebra.cl\"",
                  opencl_name(dtype), opencl_name(real_part(dtype)),
                  opencl_name(unsigned_type(item_bytes(real_part(dtype)))));
  return kernel_for(device, {.name = name,
                             .defines = std::move(defines),
                             .value_type = dtype,
                             .preamble = preamble,
                             .item_functions = item_functions});
}

}  // namespace

AlgebraKernel::AlgebraKernel(runtime::Device& device, std::string_view name, DType dtype, std::int64_t group,
                             std::vector<Define> defines, std::span<const ItemFunction> item_functions)
    : device_(device),
      group_(group),
      kernel_(built(device, name, dtype, group, std::move(defines), item_functions)) {}

void AlgebraKernel::launch(std::int64_t groups, const runtime::Arguments& arguments, double cost,
                           std::int64_t bytes) const {
  if (groups == 0) return;
  device_.launch(kernel_, grid_of(groups, group_, std::max(cost, 1.0), bytes), arguments);
}

double multiply_add_cost(DType dtype) {
  return (kind_of(dtype) == Kind::complex ? 4 : 1) * (size_of(real_part(dtype)) == 8 ? 8 : 1);
}

}  // namespace tilecl::detail
