#pragma once

#include <list>
#include <tilecl/job.hpp>

#include "host/io/writers.hpp"
#include "host/job/run/plan.hpp"
#include "host/ops/call/category.hpp"

namespace tilecl::detail {

/// Loads the inputs of one run, and keeps their dictionaries.
class JobInputs {
 public:
  JobInputs(const JobPlan& plan, const Context& context, const Values& given)
      : plan_(plan), context_(context), given_(given) {}

  /// For an input with a path. The first of a dictionary loads all that share it.
  Value load(const JobPlan::Input& input);

  /// Null if no file has filled it, and no given category brings it.
  const std::vector<std::string>* labels(const std::string& dictionary) const;
  /// How many columns of codes its inputs have in all, as far as that is known.
  std::int64_t code_columns(const std::string& dictionary) const {
    return code_columns_.contains(dictionary) ? code_columns_.at(dictionary) : INT64_MAX;
  }

 private:
  void load_dictionary(const std::string& dictionary);

  const JobPlan& plan_;
  const Context& context_;
  const Values& given_;
  std::map<std::string, std::shared_ptr<const Category::Dictionary>> dictionaries_;
  std::map<std::string, std::int64_t> code_columns_;
  std::map<std::string, Value> waiting_;
};

/// The value in the form that the path's format takes.
Saved saved_as(const Context& context, const Value& value, const std::filesystem::path& path,
               SaveOptions options);

/// The outputs of one run or of one step, which appear together.
class JobOutputs {
 public:
  /// Opens them all before the work, so that a wrong path costs none of it.
  explicit JobOutputs(const std::vector<JobPlan::Output>& outputs);

  /// A file with several outputs is written with the last of them.
  void write(const JobPlan::Output& output, Saved saved);
  /// Leaves the output's file to the caller, in place of write(). It must have no other output.
  std::unique_ptr<runtime::DraftFile> release(const JobPlan::Output& output);
  const std::filesystem::path& target(const JobPlan::Output& output) const {
    return file_of_.at(output.name)->draft->target();
  }
  void publish();

 private:
  struct File {
    explicit File(const std::filesystem::path& path) : draft(std::make_unique<runtime::DraftFile>(path)) {}

    std::unique_ptr<runtime::DraftFile> draft;
    std::vector<const JobPlan::Output*> outputs{};
    std::vector<Saved> arrays{};
  };

  std::list<File> files_;
  std::map<std::string, File*> file_of_;
};

}  // namespace tilecl::detail
