#include "host/passes/spans.hpp"

#include <algorithm>

#include "host/codegen/tuning.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

struct Batch {
  std::int64_t group;
  std::int64_t steps;

  std::int64_t packs() const { return group * steps; }
};

/// As large as registers and local memory allow.
Batch batch_for(const PackTile& tile, const SpanKernel& kernel) {
  constexpr std::int64_t most_instructions = 512;
  constexpr std::int64_t most_item_bytes = 256;
  const runtime::Tuning& tuning = tile.device.tuning();
  const std::int64_t lanes = tile.form.lanes;
  Batch batch{group_size(tile.device, tuning[tunables::scan_group]),
              std::clamp<std::int64_t>(
                  std::min(most_instructions / lanes / std::ssize(tile.expression().code),
                           most_item_bytes / lanes / std::max<std::int64_t>(kernel.held_bytes, 4)),
                  1, tuning[tunables::scan_steps])};
  const auto local_bytes = [&] {
    constexpr std::int64_t padding = 64;
    return (batch.packs() + batch.packs() / 32 + batch.group) * kernel.aggregate_bytes +
           batch.packs() * lanes * kernel.staged_bytes + padding;
  };
  while (batch.packs() > 1 && local_bytes() > static_cast<std::int64_t>(tile.device.limits().local))
    batch = batch.steps > 1 ? Batch{batch.group, batch.steps - 1} : Batch{batch.group / 2, 1};
  return batch;
}

}  // namespace

void run_spans(PackTile& tile, SpanKernel kernel) {
  runtime::Device& device = tile.device;
  const runtime::Tuning& tuning = device.tuning();
  const Batch batch = batch_for(tile, kernel);
  const std::int64_t batches = divide_up(tile.packs(), batch.packs());
  const std::int64_t wanted = std::clamp<std::int64_t>(
      batches <= tuning[tunables::scan_single_batches]
          ? 1
          : static_cast<std::int64_t>(device.description().compute_units) *
                tuning[tunables::scan_groups_per_unit],
      1, std::min(batches, tile.engine.plan().chunk_bytes() / kernel.aggregate_bytes));

  // Spans of whole rows need nothing from each other.
  const bool stand_alone =
      wanted == 1 || (kernel.row_packs > 0 && tile.packs() / kernel.row_packs >= 2 * wanted);
  const std::int64_t status_bytes = 8 * (1 + batches * divide_up<std::int64_t>(kernel.aggregate_bytes, 4));
  const bool looks_back =
      !stand_alone && groups_can_look_back(device) && status_bytes <= tile.engine.plan().chunk_bytes();
  const std::int64_t share =
      looks_back ? batch.packs()
                 : round_up(divide_up(tile.packs(), wanted),
                            stand_alone ? std::max<std::int64_t>(kernel.row_packs, 1) : batch.packs());
  const std::int64_t spans = divide_up(tile.packs(), share);

  runtime::Buffer span_status;
  if (!stand_alone) span_status = device.allocate(looks_back ? status_bytes : spans * kernel.aggregate_bytes);
  if (looks_back) device.clear(span_status, status_bytes);
  kernel.recipe.defines.insert(kernel.recipe.defines.end(),
                               {{"STEPS", batch.steps},
                                {"LOOKS_BACK", looks_back ? 1 : 0},
                                {"LOOK_BACK_NS", tuning[tunables::look_back_ns]}});
  const auto launch = [&](std::int64_t groups, bool only_totals) {
    tile.launch(kernel.recipe, groups, batch.group,
                Arguments{Uint(tile.packs()), Uint(share), Uint(only_totals), span_status} + kernel.rest);
  };
  if (!stand_alone && !looks_back && spans > 1) launch(spans - 1, true);
  launch(spans, false);
}

}  // namespace tilecl::detail
