#include <tilecl/scan.hpp>

#include "host/core/refuse.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {

void add_scans(Table& table) {
  const auto add = [&](const char* name, Array (*scan)(const Array&, const ScanOptions&),
                       const char* summary) {
    table.emplace_back("scan", fmt::format("{}(x, *, axis=None, dtype=None, exclusive=False)", name), summary,
                       [scan](const Call& call) {
                         return scan(call.array("x"), {call.axis(), call.dtype(), call.truth("exclusive")});
                       });
  };
  add("cumsum", cumsum, "The running sum; integers are summed in 64 bits.");
  add("cumprod", cumprod, "The running product; integers are multiplied in 64 bits.");
  add("cummin", cummin, "The smallest item so far; NaN wins.");
  add("cummax", cummax, "The largest item so far; NaN wins.");
  table.emplace_back("scan", "diff(x, n=1, *, axis=-1)",
                     "Each item less the one before it, n times over; for bools, whether they differ.",
                     [](const Call& call) {
                       return diff(call.array("x"), {call.integer("n"), call.small_integer("axis")});
                     });
}

}  // namespace tilecl::detail
