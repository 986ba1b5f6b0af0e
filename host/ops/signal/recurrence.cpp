#include "host/ops/signal/recurrence.hpp"

#include <algorithm>
#include <map>
#include <tilecl/reshape.hpp>

#include "host/codegen/group_size.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/shape/constants.hpp"
#include "host/ops/signal/tuning.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// The plans of one call, by their rows' length and their least run.
using RunPlans = std::map<std::pair<std::int64_t, std::int64_t>, std::optional<RunPlan>>;

/// The kernels of one box of rows.
class RowFilter {
 public:
  RowFilter(const Cascade& cascade, const Array& samples, runtime::Device& device)
      : cascade_(cascade),
        samples_(samples),
        device_(device),
        rows_(samples.shape()[0]),
        length_(samples.shape()[1]),
        coefficients_(uploaded(samples.context(), cascade.coefficients, samples.dtype())) {}

  Filtered run(Array states, RunPlans& plans) {
    // So many rows fill the device by themselves.
    const std::int64_t enough_rows = 2 * static_cast<std::int64_t>(device_.description().compute_units) *
                                     device_.tuning()[tunables::recurrence_group];
    // The runs' states should take no more room than the samples.
    const std::int64_t least_run =
        std::max(device_.tuning()[tunables::recurrence_run], 2 * cascade_.delays());
    const std::pair key(length_, least_run);
    if (rows_ < enough_rows && !plans.contains(key)) plans[key] = plan_runs(cascade_, length_, least_run);
    const std::optional<RunPlan> plan = rows_ < enough_rows ? plans[key] : std::nullopt;
    const Array transitions =
        uploaded(samples_.context(), plan ? plan->transitions : Coefficients(1), samples_.dtype());
    whole_storage(samples_);
    states = states[NewAxis{}].eval();
    const Array results = uninitialised(engine_of(samples_), samples_.shape(), samples_.dtype());
    const runtime::Buffer ends = writable(states, device_).buffer;
    const runtime::Buffer written = whole_storage(results)->write_whole(device_);
    if (plan) {
      const std::int64_t runs = divide_up(length_, plan->run);
      const runtime::Buffer starts = room_for_states(runs);
      filter({0, length_}, plan->run, nullptr, starts, ends);
      carry(whole_storage(transitions)->read_whole(device_), 0, starts, runs, ends);
      filter({0, length_}, plan->run, written, starts, ends);
    } else {
      // No launch can be cut within a work-item, so each has to be short.
      const std::int64_t piece = std::max<std::int64_t>((1 << 21) / cascade_.delays(), 1);
      for (std::int64_t first = 0; first < length_; first += piece)
        filter({first, std::min(first + piece, length_)}, piece, written, ends, ends);
    }
    return {results, states[0]};
  }

 private:
  runtime::Buffer room_for_states(std::int64_t count) const {
    return device_.allocate(rows_ * count * cascade_.delays() * size_of(samples_.dtype()));
  }

  void filter(std::pair<std::int64_t, std::int64_t> range, std::int64_t run, const runtime::Buffer& results,
              const runtime::Buffer& states, const runtime::Buffer& last_states) const {
    constexpr std::int64_t slice_bytes = 128;
    const DType dtype = samples_.dtype();
    const std::int64_t length = range.second - range.first;
    const std::int64_t group = group_size(device_, device_.tuning()[tunables::recurrence_group],
                                          slice_bytes + 2 * item_bytes(DType::complex128));
    AlgebraKernel(device_, "signal/filter_runs", dtype, group,
                  {{"ORDER", cascade_.order},
                   {"SECTIONS", cascade_.sections()},
                   {"SLICE", slice_bytes / item_bytes(dtype)},
                   {"WRITES", results ? 1 : 0}})
        .launch_each(
            rows_ * divide_up(length, run),
            {Uint(rows_), Uint(length_), Uint(range.first), Uint(length), Uint(run),
             whole_storage(coefficients_)->read_whole(device_), whole_storage(samples_)->read_whole(device_),
             results, states, last_states},
            multiply_add_cost(dtype) * static_cast<double>(rows_ * length * (8 + 2 * cascade_.delays())));
  }

  /// Replaces the states that so many spans of each row reach from rest by those that they start from.
  void carry(const runtime::Buffer& transitions, std::int64_t level, const runtime::Buffer& states,
             std::int64_t count, const runtime::Buffer& first_states) const {
    const std::int64_t delays = cascade_.delays();
    const AlgebraKernel kernel(
        device_, "signal/carry_states", samples_.dtype(),
        group_size(device_, std::min<std::int64_t>(device_.tuning()[tunables::recurrence_group], 32)),
        {{"STATE", delays}, {"BLOCK", carry_block}});
    const std::int64_t blocks = divide_up(count, carry_block);
    const runtime::Buffer of_blocks = blocks > 1 ? room_for_states(blocks) : first_states;
    const auto launch = [&](bool goes_down) {
      kernel.launch_each(
          rows_ * blocks,
          {Uint(rows_), Uint(count), Uint(goes_down), transitions, Uint(level), states, of_blocks},
          multiply_add_cost(samples_.dtype()) * static_cast<double>(rows_ * count * delays * delays));
    };
    if (blocks > 1) {
      launch(false);
      carry(transitions, level + 1, of_blocks, blocks, first_states);
    }
    launch(true);
  }

  const Cascade& cascade_;
  const Array& samples_;
  runtime::Device& device_;
  std::int64_t rows_;
  std::int64_t length_;
  Array coefficients_;
};

}  // namespace

Filtered filtered_rows(const Cascade& cascade, const Array& rows, const Array& states) {
  if (rows.size() == 0) return {rows, states};
  const std::shared_ptr<Engine>& engine = engine_of(rows);
  const std::int64_t length = rows.shape()[1];
  const std::int64_t room = engine->plan().chunk_items(rows.dtype());
  const Shape steps{std::max<std::int64_t>(room / std::max(length, cascade.delays()), 1),
                    std::min(length, room)};
  const auto produce = [&](const std::vector<PutBox>& puts) {
    Carry carry(engine);
    RunPlans plans;
    const auto filter_box = [&](const Box& box, runtime::Device& device) {
      const Box of_states{{box.first[0], 0}, {box.extents[0], cascade.delays()}};
      const Array samples = part_of(rows, box);
      const Filtered part =
          RowFilter(cascade, samples, device)
              .run(box.first[1] == 0 ? part_of(states, of_states) : reshape(carry.take(), of_states.extents),
                   plans);
      puts[0](box, part.signal);
      box.first[1] + box.extents[1] < length ? carry.give(flattened(part.state))
                                             : puts[1](of_states, part.state);
    };
    for_each_box(*engine, rows.shape(), steps, filter_box, &carry);
  };
  const std::vector<Array> results = engine->locked([&] {
    return from_boxes(engine, {{rows.shape(), rows.dtype()}, {states.shape(), rows.dtype()}}, produce);
  });
  return {results[0], results[1]};
}

}  // namespace tilecl::detail
