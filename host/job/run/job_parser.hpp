#pragma once

#include "host/job/run/plan.hpp"

namespace tilecl::detail {

/// Paths in the text are relative to `folder`.
JobPlan parse_job(std::string_view json, std::string label, const std::filesystem::path& folder);

}  // namespace tilecl::detail
