#include "host/job/run/block_multiple.hpp"

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <numeric>

#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {

std::int64_t block_multiple(const KernelStep& step, const Blocks& blocks, std::size_t axis, std::int64_t rows,
                            Interpreter& interpreter) {
  if (rows < 2 || (step.local.kind == Syntax::Kind::literal && step.local.literal.is_none())) return 1;
  const std::vector<Array> whole(blocks.arrays.begin(), blocks.arrays.end());
  const std::optional<std::uint64_t> streams = interpreter.streams();
  BOOST_SCOPE_EXIT_ALL(&) {
    for (std::size_t at = 0; at < whole.size(); ++at) blocks.arrays[at].get() = whole[at];
    interpreter.rewind_streams(streams);
  };
  // The range may be any expression, so it is tried on arrays of so many rows.
  Shape local;
  const auto divides = [&](std::int64_t kept) {
    for (std::size_t at = 0; at < whole.size(); ++at) {
      std::vector<Index> index(axis, Slice{});
      index.emplace_back(Slice{0, whole[at].shape()[axis] / rows * kept});
      blocks.arrays[at].get() = whole[at][index];
    }
    try {
      local = to_integers(interpreter.evaluate(step.local), "'local'");
      return std::ranges::equal(
          to_integers(interpreter.evaluate(step.global), "'global'"), local,
          [](std::int64_t items, std::int64_t group) { return group > 0 && items % group == 0; });
    } catch (const Error& error) {
      // The launch reports what is wrong with its own sizes.
      if (error.kind() != ErrorKind::usage) throw;
      return false;
    }
  };
  if (!divides(rows)) return 1;

  // A work-item may take several rows, most likely a divisor of this many.
  constexpr std::int64_t rows_of_work_item = std::int64_t{64} * 3 * 5;
  constexpr std::int64_t largest_group = 1 << 16;
  std::int64_t period = 1;
  for (const std::int64_t group : local) period = std::lcm(period, std::min(group, largest_group));
  period *= rows_of_work_item;
  for (std::int64_t multiple = 1; multiple < std::min(rows, rows_of_work_item * largest_group); ++multiple) {
    if (period % multiple != 0) continue;
    const auto holds = [&](std::int64_t times) {
      return times * multiple >= rows || divides(rows - times * multiple);
    };
    // The last two show a range that is rounded, and so changes only now and then.
    if (std::ranges::all_of(std::array<std::int64_t, 5>{1, 2, 3, 67, 1031}, holds)) return multiple;
  }
  return 1;
}

}  // namespace tilecl::detail
