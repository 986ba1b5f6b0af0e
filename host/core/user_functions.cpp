#include "host/core/user_functions.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace tilecl::detail {

const UserFunction& UserFunctions::define(const runtime::UserSource& source,
                                          const std::vector<std::pair<std::string, DType>>& parameters,
                                          std::string_view body, DType result) {
  std::vector<std::string> declarations;
  declarations.reserve(parameters.size());
  for (const auto& [name, dtype] : parameters)
    declarations.push_back(fmt::format("{} {}", opencl_name(dtype), name));
  const std::string rest = fmt::format("({}) {{ return ({}){}; }}", fmt::join(declarations, ", "), body,
                                       result == DType::boolean ? " != 0" : "");
  const std::string signature = fmt::format("{} {}", name_of(result), rest);

  const runtime::UserSource& kept = sources_.try_emplace(source.text, source).first->second;
  const auto [entry, is_new] = functions_.try_emplace({&kept, signature});
  UserFunction& function = entry->second;
  if (!is_new) return function;
  function.source = &kept;
  function.name = fmt::format("tilecl_user_{:x}", std::hash<std::string>{}(source.text + signature));
  function.definition = fmt::format("static inline {} {}{}\n", opencl_name(result), function.name, rest);
  function.result = result;
  function.parameters = parameters;
  function.body = body;
  function.row = {
      function.name, {}, static_cast<int>(parameters.size()), Computes::inexact, Yields::same, {}, {}, {},
      &function};
  return function;
}

std::vector<std::string> user_code(std::span<const UserFunction* const> functions) {
  std::vector<const runtime::UserSource*> sources;
  for (const UserFunction* function : functions) {
    if (std::ranges::count(sources, function->source) == 0) sources.push_back(function->source);
  }
  std::vector<std::string> texts;
  for (const runtime::UserSource* source : sources) {
    std::string& text = texts.emplace_back(source->text + "#line 1 \"expression\"\n");
    for (const UserFunction* function : functions) {
      if (function->source == source && text.find(function->name) == std::string::npos)
        text += function->definition;
    }
  }
  return texts;
}

}  // namespace tilecl::detail
