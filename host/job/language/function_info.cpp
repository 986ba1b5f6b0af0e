#include <algorithm>
#include <tilecl/job.hpp>

#include "host/ops/function_table.hpp"

namespace tilecl {

namespace {

FunctionInfo info_of(const detail::Builtin& row) {
  return {row.name, std::string(row.family), row.signature, row.summary};
}

}  // namespace

std::vector<FunctionInfo> functions() {
  std::vector<FunctionInfo> result(detail::function_table().size());
  std::ranges::transform(detail::function_table(), result.begin(), info_of);
  return result;
}

FunctionInfo function_named(std::string_view name) { return info_of(detail::builtin_named(name)); }

}  // namespace tilecl
