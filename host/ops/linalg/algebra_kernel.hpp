#pragma once

#include "host/codegen/generator.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

/// A kernel in the frame of kernels/linalg/algebra.cl, with its group's size.
class AlgebraKernel {
 public:
  AlgebraKernel(runtime::Device& device, std::string_view name, DType dtype, std::int64_t group,
                std::vector<Define> defines = {}, std::span<const ItemFunction> item_functions = {});

  std::int64_t group() const { return group_; }
  /// `cost` is roughly in instructions, and `bytes` is what it has to read and write.
  void launch(std::int64_t groups, const runtime::Arguments& arguments, double cost,
              std::int64_t bytes = 0) const;
  /// With a work-item for each of so many tasks.
  void launch_each(std::int64_t tasks, const runtime::Arguments& arguments, double cost) const {
    launch(divide_up(tasks, group_), arguments, cost);
  }

 private:
  runtime::Device& device_;
  std::int64_t group_;
  runtime::Kernel& kernel_;
};

/// What one multiply-add of the type costs at worst: most GPUs are slow at doubles.
double multiply_add_cost(DType dtype);

}  // namespace tilecl::detail
