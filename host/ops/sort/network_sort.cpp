#include "host/ops/sort/network_sort.hpp"

#include <algorithm>
#include <bit>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/write.hpp"
#include "host/ops/sort/tuning.hpp"
#include "host/passes/uncut_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The arguments of kernels/sort/pieces.cl.
struct Pieces {
  std::int64_t count = 0;
  std::int64_t longest = 0;    ///< Of their rows or segments.
  std::vector<Array> lists{};  ///< Starts, lengths and perhaps offsets; none for rows.
};

class PieceSort {
 public:
  /// `results` holds the keys, and perhaps their positions.
  PieceSort(runtime::Device& device, const Array& keys, const std::vector<Array>& results,
            const KeyOrder& order)
      : keys_(keys),
        results_(results),
        order_(order),
        device_(device),
        is_indexed_(order.is_real() || results.size() > 1) {
    const runtime::Tuning& tuning = device_.tuning();
    const std::int64_t entry_bytes = order.ordered_bytes() * (is_indexed_ ? 2 : 1);
    items_ = power_below(std::max<std::int64_t>(tuning[tunables::network_bytes] / entry_bytes, 2));
    group_ = group_size(device_, tuning[tunables::network_group]);
    while ((group_ * (items_ + 1) + 8) * entry_bytes > static_cast<std::int64_t>(device_.limits().local))
      (items_ > few_items || group_ == 1 ? items_ : group_) /= 2;
  }

  std::int64_t capacity() const { return group_ * items_; }

  /// A piece has at most capacity() keys.
  void run(const Pieces& pieces) const {
    std::array<runtime::Buffer, 3> lists;
    for (const Array& list : pieces.lists) whole_storage(list);
    for (std::size_t at = 0; at < pieces.lists.size(); ++at)
      lists.at(at) = whole_storage(pieces.lists[at])->read_whole(device_);
    // A sub-group's worth of work-items with few keys each reads and writes better than a few with many.
    const bool is_short = pieces.longest <= few_items * std::min<std::int64_t>(group_, 32);
    const std::int64_t items = is_short ? std::min(few_items, items_) : items_;
    const std::int64_t size = std::clamp<std::int64_t>(power_above(pieces.longest), items, capacity());
    const Arguments leading{Uint(pieces.count), Uint(size), Uint(pieces.longest),
                            lists[0],           lists[1],   lists[2]};

    // Merges go back and forth between the result and one spare copy, and end in the result.
    int merges = static_cast<int>(std::bit_width<std::uint64_t>((pieces.longest - 1) / size));
    std::array<std::array<runtime::Buffer, 2>, 2> targets;
    for (std::size_t line = 0; line < results_.size(); ++line) {
      targets[0].at(line) = whole_storage(results_[line])->write_whole(device_);
      if (merges > 0) targets[1].at(line) = device_.allocate(keys_.size() * size_of(results_[line].dtype()));
    }

    const auto& [sorted, positions] = targets.at(merges % 2);
    order_.launch(
        device_, {"sort/sort_pieces", {{"ITEMS", items}, {"INDEXED", is_indexed_ ? 1 : 0}}},
        divide_up(pieces.count, group_ * items / size), group_, pieces.count * size,
        leading + Arguments{order_.flip(), whole_storage(keys_)->read_whole(device_), sorted, positions});

    const std::int64_t merge_group =
        group_ == 1 ? 1 : group_size(device_, std::min(size / std::min(few_items, items_), 4 * group_));
    for (std::int64_t run = size; merges-- > 0; run *= 2) {
      const auto& from = targets.at(1 - merges % 2);
      const auto& to = targets.at(merges % 2);
      order_.launch(
          device_,
          {"sort/merge_runs", {{"ITEMS", size / merge_group}, {"INDEXED", std::ssize(results_) - 1}}},
          pieces.count, merge_group, pieces.count * size,
          leading + Arguments{Uint(run), order_.flip(), from[0], to[0], from[1], to[1]});
    }
  }

 private:
  static constexpr std::int64_t few_items = 8;

  const Array& keys_;
  const std::vector<Array>& results_;
  const KeyOrder& order_;
  runtime::Device& device_;
  bool is_indexed_;
  std::int64_t items_;
  std::int64_t group_;
};

Array as_list(const Array& x) { return cast(x, DType::uint32); }

void sort_rows_on(runtime::Device& device, std::vector<Array>& lines, const KeyOrder& order,
                  bool adds_positions) {
  const Array keys = lines[0];
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  whole_storage(keys);
  lines[0] = uninitialised(engine, keys.shape(), keys.dtype());
  if (adds_positions) lines.push_back(uninitialised(engine, keys.shape(), DType::uint32));
  const PieceSort sort(device, keys, lines, order);
  const std::int64_t length = keys.shape().back();
  sort.run({keys.size() / length * divide_up(length, sort.capacity()), length});
}

Array sort_segments_on(runtime::Device& device, const Array& x, const Array& offsets, const KeyOrder& order) {
  whole_storage(x);
  std::vector<Array> results{x};
  own_storage(results[0]);
  const PieceSort sort(device, x, results, order);
  const Array starts = offsets[Slice{0, -1}];
  const Array lengths = offsets[Slice{1}] - starts;
  const auto longest = max(lengths).item<std::int64_t>();

  // Each class of lengths wastes at most three quarters of its network.
  for (std::int64_t above = 1, most = 8; above < std::min(longest, sort.capacity());
       above = most, most *= 4) {
    most = std::min(most, sort.capacity());
    const Array is_in_class = (lengths > above) & (lengths <= most);
    const Array chosen = as_list(starts)[is_in_class];
    if (chosen.size() > 0) sort.run({chosen.size(), most, {chosen, as_list(lengths)[is_in_class]}});
  }
  if (longest <= sort.capacity()) return results[0];

  const Array is_long = lengths > sort.capacity();
  const Array long_lengths = lengths[is_long];
  const Array counts = floor_divide(long_lengths + (sort.capacity() - 1), sort.capacity());
  const Array owners = repeat(arange(x.context(), counts.size()), counts);
  const Array within = arange(x.context(), owners.size()) - cumsum(counts, {.exclusive = true})[owners];
  sort.run(
      {owners.size(),
       longest,
       {as_list(starts[is_long][owners]), as_list(long_lengths[owners]), as_list(within * sort.capacity())}});
  return results[0];
}

}  // namespace

void sort_rows(std::vector<Array>& lines, const KeyOrder& order, bool adds_positions) {
  UncutPass(*engine_of(lines[0])).replace(lines, [&](runtime::Device& device) {
    sort_rows_on(device, lines, order, adds_positions);
  });
}

Array sort_segments(const Array& x, const Array& offsets, const KeyOrder& order) {
  std::vector<Array> lines{x};
  UncutPass(*engine_of(x)).replace(lines, [&](runtime::Device& device) {
    lines[0] = sort_segments_on(device, x, offsets, order);
  });
  return lines[0];
}

}  // namespace tilecl::detail
