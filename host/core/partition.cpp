#include "host/core/partition.hpp"

#include <algorithm>

#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

Partition Partition::in_steps(std::int64_t extent, std::int64_t step) {
  return {extent, std::max<std::int64_t>(divide_up(extent, step), 1), step};
}

std::int64_t Partition::edge(std::int64_t part) const {
  if (part == 0) return 0;
  return part >= count ? extent : lead + part * step + std::min(part, longer) * extra;
}

std::int64_t Partition::part_of(std::int64_t item) const {
  const std::int64_t past_lead = std::max<std::int64_t>(item - lead, 0);
  const std::int64_t in_longer = longer * (step + extra);
  return std::min(
      past_lead < in_longer ? past_lead / (step + extra) : longer + (past_lead - in_longer) / step,
      count - 1);
}

Partition Partition::scaled(std::int64_t factor) const {
  return {extent * factor, count, step * factor, lead * factor, longer, extra * factor};
}

bool Partition::cuts_at_multiples(std::int64_t of) const {
  return step % of == 0 && lead % of == 0 && extra % of == 0;
}

}  // namespace tilecl::detail
