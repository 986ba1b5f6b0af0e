#include "host/driver/patch_kernel.hpp"

#include <algorithm>

#include "host/codegen/cost.hpp"
#include "host/codegen/launch.hpp"
#include "host/codegen/ties.hpp"
#include "host/core/shape.hpp"
#include "host/driver/patch_plan.hpp"
#include "host/driver/stencil.hpp"
#include "host/driver/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

std::span<const Binding> inputs_of(const BoundMap& map) {
  return std::span(map.bindings).first(map.expression.inputs.size());
}

/// The first `outer` axes are the outer ones.
KernelForm form_for(const runtime::Device& device, const BoundMap& map, std::size_t outer,
                    const LaneRule& rule) {
  KernelForm form{.targets = map.bindings.size() - map.expression.inputs.size()};
  Domain domain{map.extents, {}, std::vector<bool>(map.extents.size())};
  for (const Binding& binding : map.bindings) domain.layouts.push_back(binding.layout);
  for (std::size_t axis = 0; axis < map.extents.size(); ++axis)
    (axis < outer ? form.outer : form.inner).push_back(axis);
  return with_lanes(std::move(form), map.expression, domain, device.tuning(), rule);
}

void run_kernel(runtime::Device& device, const BoundMap& map, KernelForm& form, KernelRecipe recipe,
                const runtime::Grid& grid, Arguments arguments) {
  tie_inputs(form, map.expression, map.extents, map.bindings);
  bind_operands(arguments, map.expression, form, map.extents, map.bindings);
  recipe.defines.push_back({"GROUP", static_cast<std::int64_t>(grid.group_size)});
  recipe.defines.push_back({"PTX", ptx_level(device, static_cast<std::int64_t>(grid.group_size))});
  recipe.value_type = map.expression.dtype();
  recipe.expression = &map.expression;
  recipe.form = &form;
  device.launch(kernel_for(device, recipe), costed(grid, map.expression, map.extents, map.bindings),
                arguments);
}

/// The items that a work-item can hold, each with the state of its serial reduction.
std::int64_t most_patch_items(const Expression& expression, std::int64_t wanted) {
  constexpr std::int64_t most_instructions_in_all = 1024;
  std::int64_t bytes = 4;
  for (const Instruction& step : expression.code)
    bytes = std::max(bytes, item_bytes(step.dtype) * (is_inexact(step.dtype) ? 1 : 0));
  if (expression.serial) bytes = std::max(bytes, expression.serial->reducer->state_bytes);
  return std::max<std::int64_t>(
      std::min(wanted * 4 / bytes, most_instructions_in_all / std::ssize(expression.code)), 1);
}

/// Runs it in elementwise/filter.cl, if its serial reduction slides along rows that are long enough.
bool launch_filter(runtime::Device& device, const BoundMap& map) {
  constexpr std::int64_t least_group = 32;
  constexpr std::int64_t least_segments = 8;
  const Expression& expression = map.expression;
  std::uint32_t staged = 0;
  std::int64_t bytes = item_bytes(expression.serial->reducer->result);
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const Layout& layout = map.bindings[input].layout;
    if (!map.bindings[input].buffer || !expression.inputs[input].is_serial ||
        layout.taps.size() != serial_axes || layout.taps.back().stride == 0 ||
        layout.taps.back().stride != layout.strides.back())
      continue;
    staged |= 1U << input;
    bytes += item_bytes(expression.operand_type(input));
  }
  const std::int64_t outputs =
      (most_patch_items(expression, device.tuning()[tunables::window_items]) - 1) | 1;
  const std::int64_t width = map.extents.back();
  const auto room = static_cast<std::int64_t>(device.limits().local) / bytes - longest_serial_run;
  const std::int64_t group =
      group_size(device, std::min({device.tuning()[tunables::filter_group], room / outputs,
                                   std::max(width / outputs / least_segments, least_group)}));
  if (staged == 0 || outputs == 1 || group < least_group || group * outputs > width) return false;

  KernelForm form = form_for(device, map, map.extents.size() - 1, {1});
  form.patch.assign(map.extents.size(), 1);
  form.staged = staged;
  const std::int64_t segments = divide_up(width, group * outputs);
  run_kernel(device, map, form,
             {"elementwise/filter",
              {{"OUTPUTS", outputs}, {"SERIAL_UNROLL", serial_unroll(expression, outputs, device.tuning())}}},
             grid_of(form.rows(map.extents) * segments, group), {Uint(segments)});
  return true;
}

/// The domain has joined the rows that a window slides down, if they are whole.
void separate_rows(BoundMap& map) {
  for (std::size_t input = 0; input < map.expression.inputs.size(); ++input) {
    const Layout& layout = map.bindings[input].layout;
    if (!map.expression.inputs[input].is_serial || layout.strides.back() != 1) continue;
    const std::int64_t row = layout.taps[serial_axes - 1].stride;
    if (row < 2 || map.extents.back() % row != 0 || std::ranges::count(layout.strides, row) > 0 ||
        map.extents.back() == row)
      continue;
    Shape shape = map.extents;
    shape.back() /= row;
    shape.push_back(row);
    map.reshape(shape);
    return;
  }
}

bool launch_patches(runtime::Device& device, const BoundMap& map) {
  const runtime::Tuning& tuning = device.tuning();
  const Expression& expression = map.expression;
  KernelForm form = form_for(device, map, 0, {.must_divide = tuning[tunables::window_items] > 1});
  const std::int64_t wanted = tuning[expression.serial ? tunables::window_items : tunables::stencil_items];
  form.patch = window_patch(form, map.extents, inputs_of(map), most_patch_items(expression, wanted),
                            expression.serial ? wanted : wanted / 2);
  if (form.patch.empty()) {
    form.patch = pairs_patch(form, map.extents, inputs_of(map), std::vector(map.extents.size(), true),
                             most_patch_items(expression, tuning[tunables::pair_items]));
  }
  if (form.patch.empty() && !expression.serial) return false;
  const std::int64_t group = group_size(device, tuning[tunables::patch_group]);
  const std::int64_t share =
      group * divide_up(tuning[tunables::map_steps], expression.serial ? expression.serial->length() : 1);
  const std::int64_t count = form.row_packs(map.extents);
  run_kernel(device, map, form,
             {"elementwise/patches",
              {{"SERIAL_UNROLL", serial_unroll(expression, form.members() * form.lanes, tuning)}}},
             grid_of(divide_up(count, share), group), {Uint(count), Uint(share)});
  return true;
}

}  // namespace

bool launch_in_patches(runtime::Device& device, const Expression& expression, const Shape& extents,
                       std::span<const Binding> bindings) {
  const runtime::Tuning& tuning = device.tuning();
  if (!expression.serial) {
    if (tuning[tunables::stencil_items] == 1 || !expression.feedback.empty() ||
        count_items(extents) < tuning[tunables::patch_least_items])
      return false;
    if (const std::optional<BoundMap> stencil = as_stencil(expression, extents, bindings))
      return launch_patches(device, *stencil);
    if (std::ranges::all_of(expression.inputs, [](const Input& input) { return input.layout.taps.empty(); }))
      return false;
  }
  BoundMap map{expression, extents, {bindings.begin(), bindings.end()}};
  for (Binding& binding : map.bindings) binding.layout.strides.resize(extents.size());
  if (expression.serial && launch_filter(device, map)) return true;
  if (expression.serial && tuning[tunables::window_items] > 1) separate_rows(map);
  return launch_patches(device, map);
}

}  // namespace tilecl::detail
