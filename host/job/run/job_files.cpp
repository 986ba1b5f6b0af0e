#include "host/job/run/job_files.hpp"

#include <algorithm>

#include "host/graph/node.hpp"
#include "host/io/formats.hpp"
#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {

Value JobInputs::load(const JobPlan::Input& input) {
  if (!input.labels) {
    LoadOptions options = input.options;
    if (input.has_offset && !options.shape && may_be_raw(*input.path)) options.shape = Shape{-1};
    return load_value(context_, *input.path, options);
  }
  if (!dictionaries_.contains(*input.labels)) load_dictionary(*input.labels);
  return waiting_.extract(input.name).mapped();
}

const std::vector<std::string>* JobInputs::labels(const std::string& dictionary) const {
  if (const auto found = dictionaries_.find(dictionary); found != dictionaries_.end())
    return &found->second->labels;
  for (const JobPlan::Input& input : plan_.inputs) {
    const auto given = input.labels == dictionary ? given_.find(input.name) : given_.end();
    if (given != given_.end() && Category::of(given->second) != nullptr)
      return &Category::of(given->second)->dictionary->labels;
  }
  return nullptr;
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
  const auto labels =
      std::make_shared<Category::Dictionary>(Category::Dictionary{dictionary, std::move(categories.labels)});
  dictionaries_[dictionary] = labels;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const LoadOptions& options = tables[at].options;
    const Category category{labels, options.ragged ? Category::Form::ragged : Category::Form::labels};
    waiting_.emplace(names[at], category.on(categories.codes[at]));
    code_columns_[dictionary] += options.column || options.ragged ? 1 : categories.codes[at].shape().back();
  }
}

Saved saved_as(const Context& context, const Value& value, const std::filesystem::path& path,
               SaveOptions options) {
  if (const Sparse* matrix = value.sparse(); matrix != nullptr && holds_sparse(path))
    return {.items = matrix->data(), .options = std::move(options), .matrix = *matrix};
  const auto is_line = [](const Value& item) { return item.array() != nullptr && item.array()->ndim() == 1; };
  const bool has_columns = value.tuple() != nullptr && !value.is_list() && !value.tuple()->empty() &&
                           std::ranges::all_of(*value.tuple(), is_line) && holds_columns(path) &&
                           !options.ragged;
  if (!has_columns) return {to_array(context, value, "the value"), std::move(options)};
  Saved saved{*value.tuple()->front().array(), std::move(options)};
  for (const Value& item : *value.tuple()) {
    check_engine("save", *item.array(), engine_of(saved.items));
    if (item.array()->size() != saved.items.size())
      refuse("the columns of a table are equally long, but column {} has {} items and the first {}",
             saved.columns.size(), item.array()->size(), saved.items.size());
    saved.columns.push_back(*item.array());
  }
  return saved;
}

JobOutputs::JobOutputs(const std::vector<JobPlan::Output>& outputs) {
  std::map<std::filesystem::path, File*> by_target;
  for (const JobPlan::Output& output : outputs) {
    at_place(fmt::format("output '{}'", output.name), [&] {
      check_output_format(output.path);
      File& opened = files_.emplace_back(output.path);
      File* file = by_target.emplace(opened.draft->target(), &opened).first->second;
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
  if (&output == file.outputs.back()) write_draft(file.arrays, *file.draft);
}

std::unique_ptr<runtime::DraftFile> JobOutputs::release(const JobPlan::Output& output) {
  const File* released = file_of_.at(output.name);
  std::unique_ptr<runtime::DraftFile> draft = std::move(file_of_.extract(output.name).mapped()->draft);
  files_.remove_if([&](const File& file) { return &file == released; });
  return draft;
}

void JobOutputs::publish() {
  for (File& file : files_) file.draft->seal();
  for (File& file : files_) file.draft->publish();
}

}  // namespace tilecl::detail

void tilecl::save_value(const Context& context, const Value& value, const std::filesystem::path& path,
                        const SaveOptions& options) {
  detail::save_alone(detail::saved_as(context, value, path, options), path);
}

tilecl::Value tilecl::load_value(const Context& context, const std::filesystem::path& path,
                                 const LoadOptions& options) {
  if (const std::optional<Sparse> matrix = detail::load_if_sparse(context, path, options)) return *matrix;
  return load(context, path, options);
}
