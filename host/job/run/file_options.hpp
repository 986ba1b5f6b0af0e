#pragma once

#include "host/job/run/json.hpp"
#include "host/job/run/plan.hpp"

// The keys of an input or an output that concern its file. Options that the entry lacks stay as they are.

namespace tilecl::detail {

void parse_file_options(const Json& entry, JobPlan::Input& input);
void parse_file_options(const Json& entry, JobPlan::Output& output);

/// Refuses "labels" that name no dictionary of the job's inputs.
void check_dictionaries(const JobPlan& plan, const JobPlan::Output& output);

}  // namespace tilecl::detail
