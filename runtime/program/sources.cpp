#include "runtime/program/sources.hpp"

#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/base/file.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

std::string built_in_source(const std::string& name) {
  const std::filesystem::path folder = environment("TILECL_KERNEL_DIR");
  return folder.empty() ? std::string(embedded_sources().at(name)) : File::open(folder / name).text();
}

void expand(std::string_view source, std::string_view name, int depth, std::string& result) {
  constexpr int deepest = 32;
  if (depth > deepest) fail(Blame::request, "{}: includes nest deeper than the limit of {}", name, deepest);
  constexpr std::string_view directive = "#include \"";
  result += fmt::format("#line 1 \"{}\"\n", name);
  std::istringstream lines{std::string(source)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (!line.starts_with(directive)) {
      result += line + '\n';
      continue;
    }
    const std::string included = line.substr(directive.size(), line.rfind('"') - directive.size());
    expand(built_in_source(included), included, depth + 1, result);
    result += fmt::format("#line {} \"{}\"\n", number + 1, name);
  }
}

}  // namespace

std::string with_built_in_includes(std::string_view source, std::string_view name) {
  std::string result;
  expand(source, name, 0, result);
  return result;
}

}  // namespace tilecl::runtime
