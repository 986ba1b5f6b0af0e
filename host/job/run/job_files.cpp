#include "host/job/run/job_files.hpp"

#include <algorithm>

#include "host/graph/node.hpp"
#include "host/io/formats.hpp"

namespace tilecl::detail {

Value JobInputs::load(const JobPlan::Input& input) {
  if (!input.labels) return load_value(context_, *input.path, input.options);
  if (!dictionaries_.contains(*input.labels)) load_dictionary(*input.labels);
  return waiting_.extract(input.name).mapped();
}

const std::vector<std::string>* JobInputs::labels(const std::string& dictionary) const {
  const auto found = dictionaries_.find(dictionary);
  return found != dictionaries_.end() ? &found->second : nullptr;
}

void JobInputs::load_dictionary(const std::string& dictionary) {
  std::vector<std::string> names;
  std::vector<TableFile> tables;
  for (const JobPlan::Input& input : plan_.inputs) {
    if (input.labels != dictionary || !input.path || given_.contains(input.name)) continue;
    names.push_back(input.name);
    tables.push_back({*input.path, input.options});
  }
  Categories categories = load_categories(context_, tables);
  for (std::size_t at = 0; at < names.size(); ++at) {
    waiting_.emplace(names[at], categories.codes[at]);
    const LoadOptions& options = tables[at].options;
    code_columns_[dictionary] += options.column || options.ragged ? 1 : categories.codes[at].shape().back();
  }
  dictionaries_[dictionary] = std::move(categories.labels);

  if (names.size() > 1) return;
  if (!lone_input_.empty()) {
    engine_of(context_)->notice(fmt::format(
        "the codes of '{}' and '{}' are unrelated; to compare them, give both inputs the same \"labels\"",
        lone_input_, names[0]));
  }
  lone_input_ = names[0];
}

JobOutputs::JobOutputs(const std::vector<JobPlan::Output>& outputs) {
  std::map<std::filesystem::path, File*> by_target;
  for (const JobPlan::Output& output : outputs) {
    at_place(fmt::format("output '{}'", output.name), [&] {
      check_output_format(output.path);
      File& opened = files_.emplace_back(output.path);
      File* file = by_target.emplace(opened.draft.target(), &opened).first->second;
      if (file != &opened) files_.pop_back();
      for (const JobPlan::Output* other : file->outputs) {
        if (!has_keys(output.path) || !has_keys(other->path) || other->options.key == output.options.key)
          refuse("{} is also the path of the output '{}'", output.path.string(), other->name);
      }
      file->outputs.push_back(&output);
      file_of_[output.name] = file;
    });
  }
}

void JobOutputs::write(const JobPlan::Output& output, Saved saved) {
  File& file = *file_of_.at(output.name);
  file.arrays.push_back(std::move(saved));
  if (&output == file.outputs.back()) write_draft(file.arrays, file.draft);
}

void JobOutputs::publish() {
  for (File& file : files_) file.draft.seal();
  for (File& file : files_) file.draft.publish();
}

}  // namespace tilecl::detail

tilecl::Value tilecl::load_value(const Context& context, const std::filesystem::path& path,
                                 const LoadOptions& options) {
  if (const std::optional<Sparse> matrix = detail::load_if_sparse(context, path, options)) return *matrix;
  return load(context, path, options);
}
