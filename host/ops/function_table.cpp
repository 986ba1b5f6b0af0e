#include "host/ops/function_table.hpp"

#include <algorithm>

#include "host/core/refuse.hpp"
#include "host/ops/call/families.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {

const std::vector<Builtin>& function_table() {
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

const Builtin* find_builtin(std::string_view name) {
  const auto row = std::ranges::find(function_table(), name, &Builtin::name);
  return row == function_table().end() ? nullptr : &*row;
}

const Builtin& builtin_named(std::string_view name) {
  if (const Builtin* row = find_builtin(name)) return *row;
  std::vector<std::string> names(function_table().size());
  std::ranges::transform(function_table(), names.begin(), &Builtin::name);
  const std::string hint = runtime::suggestion(name, names);
  refuse("unknown function '{}'{}", name, hint.empty() ? "; 'tilecl help' lists the functions" : hint);
}

}  // namespace tilecl::detail
