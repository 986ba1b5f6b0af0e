#include "host/job/run/report_steps.hpp"

#include <utility>

#include "host/driver/communicator.hpp"

namespace tilecl::detail {
namespace {

/// Puts a space in place of each line break and the indent after it.
std::string on_one_line(std::string text) {
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;)
    text.replace(at, text.find_first_not_of("\n ", at) - at, 1, ' ');
  return text;
}

}  // namespace

void ReportSteps::run(const PrintStep& step) {
  // All are evaluated before any is read, so that their reductions share a pass.
  std::vector<std::optional<Value>> values;
  values.reserve(step.items.size());
  for (const PrintEntry& item : step.items)
    values.push_back(if_known([&] { return interpreter_.evaluate(item.expression); }));
  if (engine_.is_dry()) return;
  std::string line;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const PrintEntry& item = step.items[at];
    if (at > 0) line += ", ";
    if (item.expression.literal.text() == nullptr) line += item.name + " = ";
    line += to_text(*values[at]);
  }
  line = on_one_line(std::move(line));
  if (Communicator(engine_.ranks()).rank() > 0) return;
  options_.on_print ? options_.on_print(line) : engine_.warn(line);
}

OutputEntry ReportSteps::filled(const SaveStep::File& file, const std::filesystem::path& folder) const {
  const auto value_of = [&](const std::string& name) {
    return interpreter_.evaluate({Syntax::Kind::name, name});
  };
  OutputEntry output = file.output;
  output.path = folder / file.path.filled(value_of);
  output.options.key = file.key.filled(value_of);
  return output;
}

void ReportSteps::check(const SaveStep& step) const {
  for (const SaveStep::File& file : step.files) {
    at_place(fmt::format("output '{}'", file.output.name), [&] {
      const std::optional<OutputEntry> output = if_known([&] { return filled(file, step.folder); });
      // Without the values, the path still tells the format, unless one of them ends it.
      if (output || !file.output.path.native().ends_with('}')) values_.checked(output.value_or(file.output));
    });
  }
}

void ReportSteps::run(const SaveStep& step) {
  if (engine_.is_dry()) return check(step);
  std::vector<OutputEntry> outputs;
  std::vector<Saved> arrays;
  for (const SaveStep::File& file : step.files) {
    at_place(fmt::format("output '{}'", file.output.name), [&] {
      arrays.push_back(*values_.checked(outputs.emplace_back(filled(file, step.folder))));
      runtime::make_folders(outputs.back().path.parent_path());
    });
  }
  JobOutputs files(outputs);
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    const OutputEntry& output = outputs[at];
    // An earlier snapshot must not replace a later one.
    background_.finish(files.target(output));
    if (!options_.checkpoint.empty()) saved_.insert(files.target(output));
    if (background_.takes(arrays[at], output.path)) {
      background_.start(arrays[at], files.release(output));
    } else {
      files.write(output, std::move(arrays[at]));
    }
  }
  on_one_rank(engine_, [&] { files.publish(); });
}

std::set<std::filesystem::path> ReportSteps::finish() {
  background_.finish();
  return std::exchange(saved_, {});
}

}  // namespace tilecl::detail
