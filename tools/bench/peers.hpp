#pragma once

#include <memory>
#include <string>

#include <variant>

#include "runner.hpp"

namespace bench {

enum class Work {
  copy,
  sum,
  double_sum,
  max,
  argmax,
  dot,
  hypot_sum,
  segment_sums,
  small_sum,
  upload,
  steps,
  image_steps,
  scan,
  word_scan,
  select,
  histogram,
  uniform,
  sort,
  sort_pairs,
  sort_segments
};

using Words = std::vector<std::uint32_t>;
using Offsets = std::vector<std::int64_t>;

inline constexpr int low_mask = 0xFFFFFF;

/// As much of each key as a float holds exactly.
template <class T>
Floats low_bits(const std::vector<T>& keys) {
  Floats bits(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at) bits[at] = static_cast<float>(keys[at] & low_mask);
  return bits;
}

/// Over [0, 1].
inline constexpr int histogram_bins = 256;

/// What a peer is asked to do.
struct Task {
  Work work;
  const Floats* x = nullptr;
  const Floats* y = nullptr;
  const Words* words = nullptr;
  const Offsets* offsets = nullptr;
  std::uint64_t bytes = 0;  ///< To upload, as x over and over.
  int steps = 0;
  std::variant<const Words*, const std::vector<std::int32_t>*, const std::vector<std::int64_t>*> keys{};
};

/// The kernel of Work::steps.
inline constexpr const char* step_source = R"(
kernel void advance(global const float* now, global float* next, int count) {
  next[get_global_id(0)] = now[(get_global_id(0) + 1) % count] + 1;
})";

/// The kernel of Work::image_steps, whose x is a square.
inline constexpr const char* image_step_source = R"(
kernel void advance(read_only image2d_t now, write_only image2d_t next) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(next, at, read_imagef(now, (int2)((at.x + 1) & (get_image_width(now) - 1), at.y)) + 1);
})";

// Each gives that library's ways of doing the task on the named device, if it has any.
Runners cuda_peers(const Task& task, const std::string& device);
Runners opencl_peers(const Task& task, const std::string& device);
Runners loop_peers(const Task& task);

}  // namespace bench
