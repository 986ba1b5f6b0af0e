#pragma once

#include "host/job/json.hpp"
#include "host/job/plan.hpp"

// The keys of an input or an output that concern its file.

namespace tilecl::detail {

void parse_file_options(const Json& entry, JobPlan::Input& input);
void parse_file_options(const Json& entry, JobPlan::Output& output);

}  // namespace tilecl::detail
