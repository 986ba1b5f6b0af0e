#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "peers.hpp"

// Vectorised OpenMP loops, compiled for each instruction set and chosen when the program starts.
#if defined(__x86_64__)
#define FOR_EVERY_CPU __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EVERY_CPU
#endif

namespace bench {
namespace {

FOR_EVERY_CPU float block_sum(const float* x, const float* /*y*/, std::int64_t count) {
  float total = 0;
#pragma omp simd reduction(+ : total)
  for (std::int64_t at = 0; at < count; ++at) total += x[at];
  return total;
}

FOR_EVERY_CPU float block_hypot_sum(const float* x, const float* y, std::int64_t count) {
  float total = 0;
#pragma omp simd reduction(+ : total)
  for (std::int64_t at = 0; at < count; ++at) total += std::sqrt(x[at] * x[at] + y[at] * y[at]);
  return total;
}

/// Blocks keep float32 sums accurate enough to be checked.
Runner summed(const Task& task, float (*of_block)(const float*, const float*, std::int64_t)) {
  constexpr std::int64_t block = 1 << 16;
  const auto result = std::make_shared<float>();
  return {"OpenMP",
          [=] {
            const std::int64_t count = std::ssize(*task.x);
            const Floats& y = task.y != nullptr ? *task.y : *task.x;
            double total = 0;
#pragma omp parallel for reduction(+ : total)
            for (std::int64_t at = 0; at < count; at += block) {
              total += of_block(&(*task.x)[at], &y[at], std::min(count - at, std::int64_t{block}));
            }
            *result = static_cast<float>(total);
          },
          [=] { return Floats{*result}; }};
}

Runner copied(const Floats& x) {
  const auto out = std::make_shared<Floats>(x.size());
  return {"OpenMP",
          [&x, out] {
            float* to = out->data();
#pragma omp parallel for simd
            for (std::size_t at = 0; at < x.size(); ++at) to[at] = x[at];
          },
          [out] { return *out; }};
}

/// `algorithm` writes to room for all the items, and returns the end of what it wrote.
template <class T, class Algorithm>
Runner serial(const char* name, const std::vector<T>& x, Algorithm algorithm) {
  const auto out = std::make_shared<std::vector<T>>(x.size());
  const auto end = std::make_shared<T*>();
  return {name, [=, &x] { *end = algorithm(x.data(), x.data() + x.size(), out->data()); },
          [=] { return Floats(out->data(), *end); }};
}

}  // namespace

Runners loop_peers(const Task& task) {
  const auto scan = [](auto first, auto last, auto out) { return std::inclusive_scan(first, last, out); };
  const auto select = [](auto first, auto last, auto out) {
    return std::copy_if(first, last, out, [](float item) { return item < 0.5F; });
  };
  if (task.work == Work::scan) return {serial("std::inclusive_scan", *task.x, scan)};
  if (task.work == Work::word_scan) return {serial("std::inclusive_scan", *task.words, scan)};
  if (task.work == Work::select) return {serial("std::copy_if", *task.x, select)};
  if (const auto* words = std::get_if<const Words*>(&task.keys);
      task.work == Work::sort && words != nullptr) {
    const auto keys = std::make_shared<Words>();
    return {{"std::sort", [keys, given = *words] { std::ranges::sort(*keys = *given); },
             [keys] { return low_bits(*keys); }}};
  }
  if (task.work == Work::copy) return {copied(*task.x)};
  if (task.work == Work::sum) return {summed(task, block_sum)};
  if (task.work == Work::hypot_sum) return {summed(task, block_hypot_sum)};
  return {};
}

}  // namespace bench
