#include <algorithm>
#include <tilecl/job.hpp>

#include "host/core/refuse.hpp"
#include "host/ops/function_table.hpp"

namespace tilecl {

namespace {

FunctionInfo info_of(const detail::Builtin& row) {
  FunctionInfo info{row.name, std::string(row.family), row.signature, row.summary};
  for (const detail::Builtin::Parameter& parameter : row.parameters) {
    if (parameter.is_lacking) info.lacks.push_back(parameter.name);
  }
  return info;
}

}  // namespace

std::vector<FunctionInfo> functions() {
  std::vector<FunctionInfo> result(detail::function_table().size());
  std::ranges::transform(detail::function_table(), result.begin(), info_of);
  return result;
}

Value call_function(const Context& context, std::string_view name, std::vector<Value> arguments,
                    const std::vector<std::string>& keywords) {
  if (keywords.size() > arguments.size())
    detail::refuse("{}: there are {} keywords for {} arguments", name, keywords.size(), arguments.size());
  std::vector<std::string> words(arguments.size() - keywords.size());
  words.insert(words.end(), keywords.begin(), keywords.end());
  const detail::Builtin& row = detail::builtin_named(name);
  return detail::guarded(
      [&] { return row.run(detail::Call(context, {}, row, words, std::move(arguments))); });
}

FunctionInfo function_named(std::string_view name) { return info_of(detail::builtin_named(name)); }

}  // namespace tilecl
