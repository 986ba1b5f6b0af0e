#pragma once

#include <map>
#include <string>
#include <tilecl/job.hpp>

namespace cli {

/// A path that options may follow, as in t.csv::columns=[a,b],dtype=int64.
struct FileArgument {
  explicit FileArgument(const std::string& text);

  std::string path;
  std::string options;  ///< As a JSON object; empty if there are none.
};

using FileArguments = std::map<std::string, FileArgument>;

void set_input(tilecl::Job& job, const std::string& name, const FileArgument& file);
void set_output(tilecl::Job& job, const std::string& name, const FileArgument& file);

/// They are the inputs of one job, so that they can share their labels.
tilecl::Values load_with_options(const tilecl::Context& context, const FileArguments& files);

/// The output's options may use the `names`: in an expression or, if they are among `files`, for their
/// labels.
void save_with_options(const tilecl::Context& context, const tilecl::Value& result,
                       const FileArgument& output, tilecl::Values names, const FileArguments& files);

}  // namespace cli
