#include "profile.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <tilecl/tilecl.hpp>

namespace cli {
namespace {

/// Bytes read and written in a second, by the best of a few passes over an array that fits.
double copy_rate(const tilecl::Context& context) {
  using Clock = std::chrono::steady_clock;
  std::uint64_t bytes = context.devices().front().type == "cpu" ? 128 << 20 : 1 << 30;
  for (const tilecl::DeviceInfo& device : context.devices())
    bytes = std::min({bytes, device.memory_bytes / 4, 256 * device.alloc_bytes});
  const tilecl::Array source = arange(context, bytes / 4, tilecl::DType::int32).eval();
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int attempt = 0; attempt < 4; ++attempt) {
    context.finish();
    const Clock::time_point start = Clock::now();
    (~source).eval();
    context.finish();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  return 2 * static_cast<double>(bytes) / best.count();
}

double megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / 1e6; }

std::string rank_table(const std::vector<tilecl::Statistics>& ranks) {
  std::string text =
      fmt::format("The steps are those of rank 0. In all:\n{:>10} {:>8} {:>10} {:>14} {:>10}\n", "rank",
                  "launches", "kernel MB", "sent bytes", "waited ms");
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const tilecl::Statistics& used = ranks[rank];
    text += fmt::format("{:10} {:8} {:10.1f} {:14} {:10.1f}\n", rank, used.launches,
                        megabytes(used.kernel_bytes), used.sent_bytes, 1e3 * used.waited_seconds);
  }
  return text;
}

std::string kernel_table(const std::vector<tilecl::KernelTimes>& kernels) {
  std::string text = fmt::format("{:>10} {:>8} {:>10} {:>10}  kernel, on the device\n", "total ms",
                                 "launches", "least ms", "median ms");
  for (const tilecl::KernelTimes& kernel : kernels) {
    text += fmt::format("{:10.3f} {:8} {:10.4f} {:10.4f}  {}\n", 1e3 * kernel.total_seconds, kernel.launches,
                        1e3 * kernel.least_seconds, 1e3 * kernel.median_seconds, kernel.name);
  }
  return text;
}

}  // namespace

std::string profile_table(const tilecl::Context& context, const std::vector<tilecl::StepProfile>& steps) {
  const std::vector<tilecl::Statistics> ranks = context.statistics_of_ranks();
  const std::string kernels = kernel_table(context.kernel_times());
  // The steps show the first rank, which copies only its share.
  const double rate = copy_rate(context) / static_cast<double>(ranks.size());
  std::string text =
      fmt::format("{:>10} {:>8} {:>10} {:>6} {:>10} {:>8} {:>10} {:>10} {:>10}  step\n", "run ms", "launches",
                  "build ms", "builds", "kernel MB", "of copy", "up MB", "down MB", "spill MB");
  for (const auto& [step, seconds, used] : steps) {
    const double running = seconds - used.build_seconds;
    text += fmt::format(
        "{:10.3f} {:8} {:10.3f} {:6} {:10.1f} {:7.1f}% {:10.1f} {:10.1f} {:10.1f}  {}\n", 1e3 * running,
        used.launches, 1e3 * used.build_seconds, used.builds, megabytes(used.kernel_bytes),
        100 * static_cast<double>(used.kernel_bytes) / running / rate, megabytes(used.uploaded_bytes),
        megabytes(used.downloaded_bytes), megabytes(used.spilled_bytes), step);
  }
  return text + kernels + (ranks.size() > 1 ? rank_table(ranks) : "") +
         fmt::format("Copy bandwidth is {:.1f} GB/s. Lazy work counts for the step that needs it.\n",
                     rate / 1e9);
}

std::string plan_table(const std::vector<tilecl::KernelProfile>& kernels) {
  std::string text = fmt::format("{:<10} {:>8} {:>12}  steps\n", "kernel", "launches", "kernel MB");
  for (const tilecl::KernelProfile& kernel : kernels) {
    text += fmt::format("{:<10} {:8} {:12.3f}  {}\n", kernel.kind, kernel.launches, megabytes(kernel.bytes),
                        fmt::join(kernel.steps, "\n" + std::string(34, ' ')));
  }
  return text;
}

std::string trial_line(const tilecl::KernelTrial& trial) {
  std::string set;
  for (const auto& [name, value] : trial.defines) set += fmt::format(" {}={}", name, value);
  if (!trial.fault.empty()) return fmt::format("{:>12} {}: {}\n", "-", set, trial.fault);
  return fmt::format("{} {:10.4f} {}\n", trial.is_best ? '*' : ' ', 1e3 * trial.seconds, set);
}

std::string trial_table(const std::vector<tilecl::KernelTrial>& trials) {
  std::string text;
  for (std::size_t at = 0; at < trials.size(); ++at) {
    if (at == 0 || trials[at].step != trials[at - 1].step)
      text += fmt::format("{:>12}  {}; later runs take the set with *\n", "ms", trials[at].step);
    text += trial_line(trials[at]);
  }
  return text;
}

std::vector<tilecl::KernelTrial> ranked(std::vector<tilecl::KernelTrial> trials) {
  for (auto first = trials.begin(); first != trials.end();) {
    const auto end =
        std::find_if(first, trials.end(), [&](const auto& trial) { return trial.step != first->step; });
    std::ranges::stable_sort(
        first, end, {}, [](const auto& trial) { return std::pair(!trial.fault.empty(), trial.seconds); });
    for (auto trial = first; trial != end; ++trial) trial->is_best = trial == first && trial->fault.empty();
    first = end;
  }
  return trials;
}

}  // namespace cli
