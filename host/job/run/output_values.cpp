#include "host/job/run/output_values.hpp"

#include "host/io/formats.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {

std::optional<Saved> OutputValues::checked(const OutputEntry& output) const {
  const auto value = if_known([&] { return interpreter_.evaluate({Syntax::Kind::name, output.name}); });
  std::optional<SaveOptions> options = if_known([&] { return options_for(output); });
  if (!value || !options) return std::nullopt;
  Saved saved = saved_as(interpreter_.context(), *value, output.path, std::move(*options));
  if (saved.options.labels) saved.code_columns = inputs_.code_columns(plan_.dictionary_named(*output.labels));
  check_output(saved, output.path);
  return saved;
}

std::optional<std::vector<std::string>> OutputValues::labels_for(
    const OutputEntry& output, const std::optional<std::string>& name) const {
  if (!name) return std::nullopt;
  const std::string dictionary = plan_.dictionary_named(*name);
  if (const auto* labels = inputs_.labels(dictionary)) return *labels;
  if (Engine& engine = *engine_of(interpreter_.context()); !engine.is_dry())
    engine.notice(fmt::format("no file has given the labels '{}', so '{}' is written as codes", dictionary,
                              output.name));
  return std::nullopt;
}

SaveOptions OutputValues::options_for(const OutputEntry& output) const {
  SaveOptions options = output.options;
  options.labels = labels_for(output, output.labels);
  for (const auto& name : output.column_labels) options.column_labels.push_back(labels_for(output, name));
  if (output.rate) options.rate = to_integer(interpreter_.evaluate(*output.rate), "'rate'");
  if (!output.range) return options;
  const Value range = interpreter_.evaluate(*output.range);
  if (range.tuple() == nullptr || range.tuple()->size() != 2) refuse_value("'range'", "[low, high]", range);
  options.range = {to_real(range.tuple()->front(), "'range'"), to_real(range.tuple()->back(), "'range'")};
  return options;
}

}  // namespace tilecl::detail
