#include "host/ops/sort/radix_sort.hpp"

#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>

#include "host/codegen/vendor_paths.hpp"
#include "host/graph/evaluate.hpp"
#include "host/ops/group/tuning.hpp"
#include "host/ops/sort/tuning.hpp"
#include "host/passes/uncut_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t digits = 256;
constexpr std::int64_t warp_size = 32;
constexpr std::int64_t counts_bytes = digits * 4;

/// The shape of kernels/sort/scatter_digits.cl, or a group of one for scatter_digits_serial.cl.
struct Batch {
  std::int64_t group = 1;
  std::int64_t items = 1;
};

Batch batch_for(runtime::Device& device, std::int64_t key_bytes, std::int64_t payload_bytes) {
  constexpr std::int64_t fewest_items = 4;
  constexpr std::int64_t largest_batch = 1 << 16;
  const runtime::Tuning& tuning = device.tuning();

  const std::int64_t staged = std::max<std::int64_t>({key_bytes, payload_bytes, 4});
  const std::int64_t wanted = std::max(tuning[tunables::radix_bytes] / staged, fewest_items);
  for (std::int64_t group = group_size(device, tuning[tunables::radix_group]); group >= warp_size;
       group /= 2) {
    const bool has_votes = sub_group_width(device, group) == warp_size;
    const std::int64_t tables = counts_bytes * (group / warp_size * (has_votes ? 1 : 2) + 1) + 64;
    const std::int64_t items =
        std::min({wanted, largest_batch / group,
                  (static_cast<std::int64_t>(device.limits().local) - tables) / (group * staged)});
    if (items >= fewest_items) return {group, items};
  }
  return {};
}

class RadixSort {
 public:
  RadixSort(runtime::Device& device, const Array& keys, const KeyOrder& order, std::int64_t payload_bytes)
      : engine_(engine_of(keys)),
        device_(device),
        order_(order),
        size_(keys.size()),
        payload_bytes_(payload_bytes),
        batch_(batch_for(device_, order.key_bytes(), payload_bytes)) {
    const std::int64_t batch_keys = batch_.group * batch_.items;
    const std::int64_t most_spans = engine_->plan().chunk_bytes() / counts_bytes;
    looks_back_ = batch_.group > 1 && groups_can_look_back(device_) &&
                  divide_up(size_, batch_keys) < most_spans && counts_all_places();
    share_ = looks_back_ ? batch_keys
                         : round_up(divide_up(size_, std::min(filling_groups(), most_spans)), batch_keys);
    spans_ = divide_up(size_, share_);
  }

  /// The places at which the keys' digits differ, from the lowest up.
  std::vector<std::int64_t> places(const runtime::Buffer& keys) {
    std::vector<std::int64_t> result;
    std::vector<std::uint32_t> counts(order_.key_bytes() * digits);
    if (counts_all_places()) {
      const Array all = count(keys, 0, order_.key_bytes(), divide_up(size_, filling_groups()), 1);
      if (looks_back_) starts_ = cumsum(reshape(all, {-1, digits}), {1, DType::uint32, true});
      all.read(std::span(counts));
    }
    for (std::int64_t place = 0; place < order_.key_bytes(); ++place) {
      if (std::ranges::count(std::span(counts).subspan(place * digits, digits), size_) == 0)
        result.push_back(place);
    }
    return result;
  }

  /// `buffers` are the keys, where they go, the payload, and where that goes.
  void route(std::int64_t place, const std::array<runtime::Buffer, 4>& buffers) {
    runtime::Buffer span_status;
    if (looks_back_) {
      span_status = device_.allocate((spans_ + 1) * counts_bytes);
      device_.clear(span_status, (spans_ + 1) * counts_bytes);
    } else {
      starts_ = cumsum(count(buffers[0], place, 1, share_, spans_), {{}, DType::uint32, true});
    }
    const Arguments arguments =
        leading(share_, place, spans_) + Arguments{whole_storage(*starts_)->read_whole(device_),
                                                   span_status,
                                                   buffers[0],
                                                   buffers[1],
                                                   buffers[2],
                                                   buffers[3]};
    const std::string payload =
        fmt::format("typedef {} payload_t;", raw_type(std::max<std::int64_t>(payload_bytes_, 1)));
    order_.launch(device_,
                  {.name = batch_.group > 1 ? "sort/scatter_digits" : "sort/scatter_digits_serial",
                   .defines = {{"ITEMS", batch_.items},
                               {"HAS_PAYLOAD", payload_bytes_ > 0 ? 1 : 0},
                               {"LOOKS_BACK", looks_back_ ? 1 : 0}},
                   .preamble = payload},
                  spans_, batch_.group, size_, arguments);
  }

 private:
  bool counts_all_places() const {
    return order_.key_bytes() * counts_bytes <= std::min(engine_->plan().chunk_items(DType::uint32) * 4,
                                                         static_cast<std::int64_t>(device_.limits().local));
  }

  std::int64_t filling_groups() const {
    constexpr std::int64_t fewest_keys = 4096;
    return std::min(static_cast<std::int64_t>(device_.description().compute_units) *
                        device_.tuning()[tunables::radix_groups_per_unit],
                    divide_up(size_, fewest_keys));
  }

  Arguments leading(std::int64_t share, std::int64_t place, std::int64_t columns) const {
    return {Uint(size_), Uint(share), Uint(8 * place), Uint(columns), order_.flip()};
  }

  Array count(const runtime::Buffer& keys, std::int64_t first_place, std::int64_t places, std::int64_t share,
              std::int64_t columns) {
    const runtime::Tuning& tuning = device_.tuning();
    const std::int64_t group = group_size(device_, tuning[tunables::digits_group]);
    const std::int64_t room = std::min<std::int64_t>(tuning[tunables::bins_kib] << 10,
                                                     static_cast<std::int64_t>(device_.limits().local));
    Array counts = uninitialised(engine_, {places * digits * columns}, DType::uint32);
    const runtime::Buffer buffer = whole_storage(counts)->write_whole(device_);
    device_.clear(buffer, counts.size() * 4);
    order_.launch(device_,
                  {"sort/count_digits",
                   {{"PLACES", places},
                    {"COPIES", power_below(std::min({room / places / counts_bytes, group, warp_size}))}}},
                  divide_up(size_, share), group, size_,
                  leading(share, first_place, columns) + Arguments{keys, buffer});
    return counts;
  }

  std::shared_ptr<Engine> engine_;
  runtime::Device& device_;
  const KeyOrder& order_;
  std::int64_t size_;
  std::int64_t payload_bytes_;
  Batch batch_;
  bool looks_back_ = false;
  std::int64_t share_ = 1;
  std::int64_t spans_ = 1;
  std::optional<Array> starts_;
};

void radix_sort_on(runtime::Device& device, std::vector<Array>& lines, const KeyOrder& order,
                   bool adds_positions) {
  const std::shared_ptr<Engine> engine = engine_of(lines[0]);
  const Shape shape = lines[0].shape();
  for (const Array& line : lines) whole_storage(line);
  std::array<runtime::Buffer, 2> from;
  for (std::size_t line = 0; line < lines.size(); ++line)
    from.at(line) = whole_storage(lines[line])->read_whole(device);
  if (adds_positions) lines.push_back(arange(lines[0].context(), shape[0], DType::uint32));

  RadixSort sort(device, lines[0], order, lines.size() > 1 ? item_bytes(lines[1].dtype()) : 0);
  const std::vector<std::int64_t> places = sort.places(from[0]);
  if (places.empty()) return;
  // Passes go back and forth between the result and one spare copy, and end in the result.
  std::array<std::array<runtime::Buffer, 2>, 2> targets;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    lines[line] = uninitialised(engine, shape, lines[line].dtype());
    targets[0].at(line) = whole_storage(lines[line])->write_whole(device);
    if (places.size() > 1) targets[1].at(line) = device.allocate(shape[0] * size_of(lines[line].dtype()));
  }
  for (std::size_t pass = 0; pass < places.size(); ++pass) {
    const std::array<runtime::Buffer, 2>& to = targets.at((places.size() - 1 - pass) % 2);
    sort.route(places[pass], {from[0], to[0], from[1], to[1]});
    from = to;
  }
}

}  // namespace

void radix_sort(std::vector<Array>& lines, const KeyOrder& order, bool adds_positions) {
  UncutPass(*engine_of(lines[0])).replace(lines, [&](runtime::Device& device) {
    radix_sort_on(device, lines, order, adds_positions);
  });
}

}  // namespace tilecl::detail
