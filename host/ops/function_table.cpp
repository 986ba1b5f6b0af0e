#include "host/ops/function_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "host/core/refuse.hpp"
#include "host/ops/call/families.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

/// Functions of NumPy and Python that tilecl lacks, and that are spelt much like one that it has.
constexpr std::string_view look_alikes =
#include "host/ops/look_alikes.inc"
    ;

/// What follows the last dot.
std::string_view last_word(std::string_view name) { return name.substr(name.rfind('.') + 1); }
/// What precedes that, with the dot.
std::string_view module_of(std::string_view name) { return name.substr(0, name.rfind('.') + 1); }

bool has_bare_name(std::string_view name) {
  const std::string_view module = module_of(name);
  return module.empty() || module == "np." || module == "np.linalg." || module == "np.fft.";
}

std::string hint_for(std::string_view name) {
  const std::string_view module = module_of(name);
  std::vector<std::string> neighbours;
  for (const Builtin& row : function_table()) {
    if (module.empty() ? has_bare_name(row.name) : module_of(row.name) == module)
      neighbours.emplace_back(last_word(row.name));
  }
  // SciPy's modules have many functions with like names, and tilecl few of them.
  if (!neighbours.empty() && !has_bare_name(name))
    return fmt::format("; of {} there are {}", module.substr(0, module.size() - 1),
                       fmt::join(neighbours, ", "));
  if (look_alikes.find(fmt::format(" {} ", last_word(name))) != std::string_view::npos)
    return "; tilecl does not have it, and 'tilecl help' lists those that it has";
  const auto elsewhere = std::ranges::find(function_table(), last_word(name),
                                           [](const Builtin& row) { return last_word(row.name); });
  if (elsewhere != function_table().end() && (module.empty() || has_bare_name(name)))
    return fmt::format("; did you mean '{}'?", elsewhere->name);
  const std::string near = runtime::suggestion(last_word(name), neighbours);
  return near.empty() ? "; 'tilecl help' lists the functions" : near;
}

}  // namespace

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
    add_numpy(all);
    add_ndimage(all);
    add_signal(all);
    add_special(all);
    for (Builtin& row : all) {
      if (!module_of(row.name).empty()) continue;
      const auto other = std::ranges::find_if(all, [&](const Builtin& named) {
        return &named != &row && last_word(named.name) == row.name && has_bare_name(named.name);
      });
      if (other != all.end()) row.numpy_name = other->name;
    }
    return all;
  }();
  return rows;
}

const Builtin* find_builtin(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Builtin*> index;
    for (const Builtin& row : function_table()) index.emplace(row.name, &row);
    for (const Builtin& row : function_table()) {
      if (has_bare_name(row.name)) index.emplace(last_word(row.name), &row);
    }
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

const Builtin& builtin_named(std::string_view name) {
  if (const Builtin* row = find_builtin(name)) return *row;
  refuse("unknown function '{}'{}", name, hint_for(name));
}

}  // namespace tilecl::detail
