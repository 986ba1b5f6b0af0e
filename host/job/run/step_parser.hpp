#pragma once

#include "host/job/run/argument_parser.hpp"
#include "host/job/run/json.hpp"
#include "host/job/run/plan.hpp"

namespace tilecl::detail {

/// Paths are relative to `folder`. Names are not checked yet. The plan has to have its inputs.
Steps parse_steps(const Json& list, const std::filesystem::path& folder, const JobPlan& plan);
/// From a path, or an object with a path and options.
OutputEntry parse_output(const std::string& name, const Json& entry, const std::filesystem::path& folder);
/// Reads the keys source, defines, include and options.
ProgramEntry parse_program(const Json& entry, const std::filesystem::path& folder);
/// The same, without the source.
ProgramEntry parse_build(const Json& entry, const std::filesystem::path& folder);
/// Reads the keys of a kernel step from args on.
KernelStep parse_launch(const Json& entry);

std::filesystem::path parse_path(const Json& json, const std::filesystem::path& folder);
/// One name, or a list of them.
std::vector<std::string> parse_names(const Json& json, std::string_view what);

}  // namespace tilecl::detail
