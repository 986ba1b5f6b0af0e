#include "host/ops/sort/row_selection.hpp"

#include "host/codegen/group_size.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/sort/key_order.hpp"
#include "host/ops/sort/tuning.hpp"
#include "host/passes/uncut_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// With a count in `end`, the one rank is that end's last.
Array selected_in_rows(const Array& table, const std::vector<std::int64_t>& ranks, const SortedEnd& end) {
  constexpr std::int64_t long_row = 1 << 14;
  constexpr std::int64_t group_of_short_rows = 128;
  constexpr std::int64_t histogram_bytes = 1024;
  constexpr std::int64_t work_items_per_copy = 32;
  constexpr std::int64_t passes = 4;
  const KeyOrder order("a selection", table.dtype(), end.descending);
  const std::int64_t rows = table.shape()[0];
  const std::int64_t length = table.shape()[1];
  std::array<std::uint32_t, most_row_ranks> places{};
  std::ranges::transform(ranks, places.begin(), runtime::narrowed<std::uint32_t, std::int64_t>);
  const auto bytes = std::as_bytes(std::span(places));

  std::vector<Array> arrays{table};
  UncutPass(*engine_of(table)).replace(arrays, [&](runtime::Device& device) {
    const std::shared_ptr<Storage> items = whole_storage(arrays[0]);
    arrays[0] = end.count > 0 ? uninitialised(engine_of(table), {rows, end.count}, DType::uint32)
                              : uninitialised(engine_of(table), {rows, std::ssize(ranks)}, table.dtype());
    const std::int64_t largest = device.tuning()[tunables::digits_group];
    // Three quarters of the local memory are left for the histograms.
    const std::int64_t group =
        group_size(device, length < long_row ? std::min(largest, group_of_short_rows) : largest, 36);
    const auto room = static_cast<std::int64_t>(device.limits().local) / 4 * 3 / histogram_bytes;
    const std::int64_t copies = power_below(std::min(group / work_items_per_copy, room));
    order.launch(
        device, {"sort/select_in_rows", {{"COPIES", copies}, {"TAKES_END", end.count > 0 ? 1 : 0}}},
        rows * std::ssize(ranks), group, table.size() * std::ssize(ranks) * passes / 2,
        {items->read_whole(device), Uint(length), order.flip(), Uint(end.is_back), Uint(ranks.size()),
         bytes.first(16), bytes.last(16), whole_storage(arrays[0])->write_whole(device)});
  });
  return arrays[0];
}

}  // namespace

bool suits_row_selection(const Array& table) {
  constexpr std::int64_t shortest = 1024;
  constexpr std::int64_t longest_alone = 1 << 18;
  constexpr std::int64_t many_rows = 32;
  const std::int64_t length = table.shape()[1];
  const MemoryPlan& plan = engine_of(table)->plan();
  return length >= shortest && (length <= longest_alone || table.shape()[0] >= many_rows) &&
         table.size() <= std::min(plan.chunk_items(table.dtype()), plan.chunk_items(DType::uint32));
}

Array end_of_rows(const Array& table, const SortedEnd& end) {
  return cast(selected_in_rows(table, {end.count - 1}, end), DType::int64);
}

Array ranks_of_rows(const Array& table, const std::vector<std::int64_t>& ranks) {
  return selected_in_rows(table, ranks, {});
}

}  // namespace tilecl::detail
