#pragma once

#include <string>
#include <tilecl/job.hpp>
#include <vector>

namespace cli {

/// The table that --profile prints. It measures the context's copy bandwidth, to compare the steps with.
std::string profile_table(const tilecl::Context& context, const std::vector<tilecl::StepProfile>& steps);

/// A line for each kernel, and one for each further step in it.
std::string plan_table(const std::vector<tilecl::KernelProfile>& kernels);

}  // namespace cli
