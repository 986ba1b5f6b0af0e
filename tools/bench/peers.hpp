#pragma once

#include <memory>
#include <string>

#include "runner.hpp"

namespace bench {

enum class Work { copy, sum, max, argmax, dot, hypot_sum, row_sums, small_sum, upload };

/// What a peer is asked to do.
struct Task {
  Work work;
  const Floats* x = nullptr;
  const Floats* y = nullptr;
  std::int64_t row_length = 0;
  std::uint64_t bytes = 0;  ///< To upload, as x over and over.
};

// Each gives that library's ways of doing the task on the named device, if it has any.
Runners cuda_peers(const Task& task, const std::string& device);
Runners opencl_peers(const Task& task, const std::string& device);
Runners loop_peers(const Task& task);

}  // namespace bench
