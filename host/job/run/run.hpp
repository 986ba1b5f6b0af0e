#pragma once

#include <tilecl/job.hpp>

#include "host/job/run/plan.hpp"

namespace tilecl::detail {

/// Runs a job and writes its outputs, all or none. On a dry context it only checks what it can.
Values run_job(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options);

/// Runs the steps until it has searched all that have "tune".
std::vector<KernelTrial> tune_job(const JobPlan& plan, const Context& context, const Values& given,
                                  const KernelTuneOptions& options);

}  // namespace tilecl::detail
