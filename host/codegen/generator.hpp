#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "host/codegen/kernel_form.hpp"
#include "host/core/reducer.hpp"
#include "host/core/user_functions.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

using runtime::Arguments;
using runtime::Double;
using runtime::Float;
using runtime::Int;
using runtime::Long;
using runtime::Uint;
using runtime::Ulong;

struct ItemFunction;

struct Define {
  std::string_view name;
  std::int64_t value;
};

/// A reducer in a kernel. Its items may depend on the row's results of earlier stages.
struct StagedReducer {
  const Reducer* reducer = nullptr;
  int stage = 0;
};

/// One of the kernels in kernels/, and what it is built with.
struct KernelRecipe {
  std::string_view name;  ///< Of both the kernel and its .cl file.
  std::vector<Define> defines{};
  DType value_type = DType::boolean;       ///< Its value_t.
  std::string_view preamble{};             ///< Source that precedes the file, such as a reducer.
  const Expression* expression = nullptr;  ///< What it loads, if anything, and how.
  const KernelForm* form = nullptr;
  std::span<const UserFunction* const> helpers{};  ///< That the preamble calls.
  std::span<const StagedReducer> reducers{};  ///< For the expression's outputs after those that it stores.
  std::span<const ItemFunction> item_functions{};
};

std::string generate_source(const KernelRecipe& recipe);

/// The device's kernel for a recipe. Source is generated only the first time.
runtime::Kernel& kernel_for(runtime::Device& device, const KernelRecipe& recipe);

}  // namespace tilecl::detail
