#include "runtime/launch/split_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "runtime/program/source_lines.hpp"
#include "runtime/program/sources.hpp"

namespace tilecl::runtime {
namespace {

/// lib/whole_range.cl has a function for each, with the prefix tilecl_, and a macro that leads there.
const std::set<std::string_view> range_functions{
    "get_global_id",  "get_global_linear_id", "get_global_offset", "get_global_size", "get_group_id",
    "get_num_groups", "get_local_id",         "get_local_size",    "get_work_dim"};

/// push_macro and pop_macro take a name in quotes.
std::string_view unquoted(std::string_view token) {
  return token.size() > 2 && token.starts_with('"') ? token.substr(1, token.size() - 2) : token;
}

/// Those that the source treats as macros of its own.
std::set<std::string_view> contested_functions(const std::vector<SourceLine>& lines) {
  std::set<std::string_view> names;
  for (const SourceLine& line : lines) {
    if (line.operand.empty() || line.directive == "line") continue;
    std::vector<std::string_view> tokens = source_tokens(line.operand);
    if (line.directive == "define") tokens.resize(1);
    for (const std::string_view token : tokens) {
      if (const auto name = range_functions.find(unquoted(token)); name != range_functions.end())
        names.insert(*name);
    }
  }
  return names;
}

/// Compilers' own built-ins, and PTX's registers, tell where a group lies in its enqueue.
bool bypasses_functions(std::string_view token) {
  if (token.starts_with('"'))
    return token.find("%ctaid.") != std::string_view::npos ||
           token.find("%nctaid.") != std::string_view::npos;
  constexpr std::array starts{"__builtin_amdgcn_workgroup_id_", "__builtin_amdgcn_grid_size_",
                              "__nvvm_read_ptx_sreg_ctaid_", "__nvvm_read_ptx_sreg_nctaid_"};
  return std::ranges::any_of(starts, [&](const char* start) { return token.starts_with(start); });
}

/// The source's own macros would replace those of lib/whole_range.cl, so they move to the names that those
/// lead to.
std::string redirected(const std::string& text) {
  const std::vector<SourceLine> lines = source_lines(text);
  const std::set<std::string_view> contested = contested_functions(lines);
  std::string result;
  for (const SourceLine& line : lines) {
    const char* copied = line.text.data();
    for (const std::string_view token : source_tokens(line.text)) {
      const std::string_view name = line.directive == "pragma" ? unquoted(token) : token;
      if (contested.contains(name)) {
        result.append(std::exchange(copied, name.data()), name.data()) += "tilecl_";
      } else if (bypasses_functions(token)) {
        // Only the compiler knows whether this line is in use.
        result.append(std::exchange(copied, token.data() + token.size()), token.data()) +=
            "only_get_group_id_and_its_like_can_answer_for_a_split_range";
      }
    }
    result.append(copied, line.text.data() + line.text.size()) += '\n';
  }
  return result;
}

/// Fails if one of the macros was replaced unseen, as by an include that only the compiler finds.
std::string check_of_macros() {
  constexpr std::string_view check = R"(#undef tilecl_{0}
#define tilecl_{0} 1
#if !{0}
#error {0} is redefined where tilecl cannot follow, such as in an include whose name macros compute
#endif
)";
  std::string text;
  for (const std::string_view name : range_functions) text += fmt::format(check, name);
  return text;
}

/// The three numbers, as OpenCL C.
std::string fields_text(const SplitForm::Fields& fields) {
  std::vector<std::string> numbers;
  for (const auto& [at, bits, base] : fields)
    numbers.push_back(bits > 0 ? fmt::format("{}UL + tilecl_bits_at({}, {})", base, at, bits)
                               : fmt::format("{}UL", base));
  return fmt::format("{}", fmt::join(numbers, ", "));
}

}  // namespace

std::string split_source(const UserSource& source, const SplitForm& form) {
  constexpr std::string_view prelude = R"(#define TILECL_WORD_BITS {}
#define TILECL_AXES {}
#define TILECL_LOCAL_SIZE {}
#define TILECL_FIRST {}
#define TILECL_GROUPS {}
#define TILECL_OFFSET {}
#define TILECL_LACK {}
#include "user/whole_range.cl")";
  std::string text = with_built_in_includes(
      fmt::format(prelude, bits_of_offset, form.axes,
                  form.is_uneven ? "get_enqueued_local_size" : "get_local_size", fields_text(form.first),
                  fields_text(form.groups), fields_text(form.offset), fields_text(form.lack)),
      "generated");
  text += redirected(source.text) + check_of_macros();
  // Comments are dropped, and with them the one that makes an incomplete source unique.
  if (!source.is_complete) text += fmt::format("// {}\n", std::hash<std::string>{}(source.text));
  return text;
}

}  // namespace tilecl::runtime
