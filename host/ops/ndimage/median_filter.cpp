#include <algorithm>
#include <cmath>
#include <tilecl/elementwise.hpp>
#include <tilecl/ndimage.hpp>
#include <tilecl/order.hpp>
#include <tilecl/select.hpp>

#include "host/codegen/launch.hpp"
#include "host/core/shape.hpp"
#include "host/driver/tuning.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/elementwise/bits.hpp"
#include "host/ops/ndimage/windows.hpp"
#include "host/ops/shape/axes.hpp"
#include "host/ops/shape/constants.hpp"
#include "host/passes/box_pass.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// The bytes of a window's items that a work-item can select among in registers.
constexpr std::int64_t most_selected_bytes = 81 * 4;

/// Unsigned integers in the order of the floats, with NaN last.
Array ordered_keys(const Array& x) {
  if (!is_inexact(x.dtype())) return x.dtype() == DType::boolean ? cast(x, DType::uint8) : x;
  const Array bits = bits_of(x);
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(x.dtype()) - 1);
  return where(signbit(x) & ~isnan(x), ~bits, bits | sign);
}

Array from_ordered_keys(const Array& keys, DType dtype) {
  if (!is_inexact(dtype)) return cast(keys, dtype);
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(dtype) - 1);
  return from_bits(where(keys >= sign, keys ^ sign, ~keys), dtype);
}

/// `chosen` holds positions within the window, in C order. The kernel takes the padded items as one line, so
/// it also finds the medians of windows that wrap around a row's end, which are dropped.
Array selected_medians(const Array& padded, const Shape& window, const std::vector<std::int64_t>& chosen,
                       const Shape& shape, runtime::Device& device) {
  const Shape strides = dense_layout(padded.shape()).strides;
  const auto offset_of = [&](std::int64_t position) {
    std::int64_t offset = 0;
    for (std::size_t axis = window.size(); axis-- > 0; position /= window[axis])
      offset += position % window[axis] * strides[axis];
    return offset;
  };
  std::vector<std::int64_t> distances(chosen.size());
  std::ranges::transform(chosen, distances.begin(), offset_of);
  const Array offsets = uploaded(padded.context(), distances, DType::int32);
  const Array keys = ordered_keys(padded);
  whole_storage(keys);
  const Array medians = uninitialised(engine_of(keys), keys.shape(), keys.dtype());
  const std::int64_t size = keys.size() - offset_of(count_items(window) - 1);
  const std::int64_t group = group_size(device, device.tuning()[tunables::patch_group]);
  const std::int64_t span = group * device.tuning()[tunables::map_steps];
  const std::int64_t count = std::ssize(chosen);
  launch_kernel(device,
                {"ndimage/median_filter",
                 {{"COUNT", count}},
                 keys.dtype(),
                 fmt::format("#define HIGHEST highest_{}()", opencl_name(keys.dtype()))},
                grid_of(divide_up(size, span), group, static_cast<double>(size * count * count),
                        2 * size * item_bytes(keys.dtype())),
                {Uint(size), Uint(span), whole_storage(keys)->read_whole(device),
                 whole_storage(offsets)->read_whole(device), whole_storage(medians)->write_whole(device)});
  return from_ordered_keys(part_of(medians, {Shape(shape.size()), shape}), padded.dtype());
}

Array sorted_medians(const Array& padded, const Shape& window, const std::vector<std::int64_t>& chosen,
                     const Shape& shape) {
  Array table =
      reshape(sliding_window_view(padded.eval(), window), {count_items(shape), count_items(window)});
  if (std::ssize(chosen) < count_items(window))
    table = table[{Slice{}, uploaded(padded.context(), chosen, DType::int64)}];
  return reshape(sort(table).eval()[{Slice{}, chosen.size() / 2}], shape);
}

Shape with_halo(Shape extents, const Shape& window) {
  for (std::size_t axis = 0; axis < window.size(); ++axis) extents[axis] += window[axis] - 1;
  return extents;
}

std::vector<std::int64_t> chosen_positions(const Context& context, const Shape& window,
                                           const std::optional<Array>& footprint) {
  if (footprint && footprint->shape() != window)
    refuse("median_filter: the footprint has the shape {}, and the window {}", shape_text(footprint->shape()),
           shape_text(window));
  engine_of(context)->check_capacity(count_items(window), DType::int64);
  const std::vector<bool> marks =
      footprint ? footprint->to_vector<bool>() : std::vector(count_items(window), true);
  std::vector<std::int64_t> chosen;
  for (std::int64_t at = 0; at < std::ssize(marks); ++at) {
    if (marks[at]) chosen.push_back(at);
  }
  if (chosen.empty()) refuse("median_filter: the footprint marks no item");
  return chosen;
}

}  // namespace

Array median_filter(const Array& x, const Shape& window, const MedianFilterOptions& options) {
  check_not_complex("median_filter", x.dtype());
  const Array padded =
      Neighbourhood{window, options.origin.empty() ? Shape(window.size()) : options.origin, options.border}
          .padded("median_filter", x);
  if (x.size() == 0 || count_items(window) == 1) return x;
  const std::vector<std::int64_t> chosen = chosen_positions(x.context(), window, options.footprint);
  const bool selects =
      chosen.size() > 1 &&
      std::ssize(chosen) * std::max<std::int64_t>(item_bytes(x.dtype()), 4) <= most_selected_bytes;
  const std::shared_ptr<Engine>& engine = engine_of(x);
  const std::int64_t room = engine->plan().chunk_items(x.dtype());
  Shape steps = x.shape();
  while (count_items(steps) > 1 && (selects ? count_items(with_halo(steps, window)) > room
                                            : count_items(steps) > room / count_items(window))) {
    std::int64_t& longest = *std::ranges::max_element(steps);
    longest = divide_up(longest, 2);
  }
  return engine->locked([&] {
    return map_boxes(engine, x.shape(), x.dtype(), steps, [&](const Box& box, runtime::Device& device) {
      const Array part = part_of(padded, {box.first, with_halo(box.extents, window)});
      return selects ? selected_medians(part, window, chosen, box.extents, device)
                     : sorted_medians(part, window, chosen, box.extents);
    });
  });
}

}  // namespace tilecl
