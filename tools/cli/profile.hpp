#pragma once

#include <string>
#include <tilecl/job.hpp>
#include <vector>

namespace cli {

/// The table that --profile prints. It measures the context's copy bandwidth, to compare the steps with.
std::string profile_table(const tilecl::Context& context, const std::vector<tilecl::StepProfile>& steps);

/// A line for each kernel, and one for each further step in it.
std::string plan_table(const std::vector<tilecl::KernelProfile>& kernels);

/// What `tilecl tune JOB` prints after each trial, and at the end.
std::string trial_line(const tilecl::KernelTrial& trial);
std::string trial_table(const std::vector<tilecl::KernelTrial>& trials);
/// Brings the trials of a search that was stopped into the order that Job::tune() gives.
std::vector<tilecl::KernelTrial> ranked(std::vector<tilecl::KernelTrial> trials);

}  // namespace cli
