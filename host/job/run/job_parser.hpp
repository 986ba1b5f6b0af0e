#pragma once

#include "host/job/run/plan.hpp"

namespace tilecl::detail {

/// Paths in the text are relative to `folder`.
JobPlan parse_job(std::string_view json, std::string label, const std::filesystem::path& folder);

/// Sets `dead_after`, from the steps, the outputs and what is printed.
void find_dead_names(JobPlan& plan);

}  // namespace tilecl::detail
