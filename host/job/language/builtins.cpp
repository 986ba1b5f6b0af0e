#include "host/job/language/builtins.hpp"

#include <algorithm>
#include <tilecl/job.hpp>

#include "host/core/refuse.hpp"
#include "runtime/base/text.hpp"

namespace tilecl {
namespace detail {
namespace {

const Table& table() {
  static const Table rows = [] {
    Table all;
    add_elementwise(all);
    add_shapes(all);
    add_reductions(all);
    add_operators(all);
    add_scans(all);
    add_groups(all);
    add_random(all);
    add_order(all);
    add_linalg(all);
    add_fourier(all);
    add_sparse(all);
    add_clock(all);
    return all;
  }();
  return rows;
}

FunctionInfo info_of(const Builtin& row) {
  return {row.name, std::string(row.family), row.signature, row.summary};
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  const auto row = std::ranges::find(table(), name, &Builtin::name);
  return row == table().end() ? nullptr : &*row;
}

const Builtin& builtin_named(std::string_view name) {
  if (const Builtin* row = find_builtin(name)) return *row;
  std::vector<std::string> names(table().size());
  std::ranges::transform(table(), names.begin(), &Builtin::name);
  const std::string hint = runtime::suggestion(name, names);
  refuse("unknown function '{}'{}", name, hint.empty() ? "; 'tilecl help' lists the functions" : hint);
}

}  // namespace detail

std::vector<FunctionInfo> functions() {
  std::vector<FunctionInfo> result(detail::table().size());
  std::ranges::transform(detail::table(), result.begin(), detail::info_of);
  return result;
}

FunctionInfo function_named(std::string_view name) { return detail::info_of(detail::builtin_named(name)); }

}  // namespace tilecl
