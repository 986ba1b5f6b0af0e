#include "host/graph/replay.hpp"

#include <algorithm>

#include "host/storage/storage.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

/// The buffer of a stored array, if the host cannot learn its items without a download.
runtime::Buffer only_buffer(const Node& node, runtime::Device& device) {
  const Input* view = node.as_view();
  if (view == nullptr || view->storage->chunk_count() != 1) return nullptr;
  runtime::Chunk& chunk = view->storage->chunk(0);
  return chunk.is_only_on(device) ? chunk.read_on(device) : nullptr;
}

bool is_only_owner(const std::shared_ptr<Node>& node) {
  const std::shared_ptr<Storage>& storage = node->as_view()->storage;
  return node.use_count() == 1 && storage.use_count() == 1 && !storage->chunks().shares_chunks() &&
         !storage->is_frozen() && node->wrapped_copy.expired();
}

std::vector<Imprint> imprints_of(const Node& node) {
  return node.as_view() != nullptr ? node.as<Expression>()->imprints : std::vector<Imprint>{};
}

}  // namespace

LoopReplay::~LoopReplay() {
  if (runtime::is_forked()) return;
  engine_->locked([&] {
    recording_.reset();
    earlier_.reset();
  });
}

LoopReplay::Form LoopReplay::form_of(const Node& node) {
  const Input* view = node.as_view();
  if (view == nullptr) return {node.shape, node.dtype, std::nullopt};
  return {node.shape, node.dtype, view->layout, view->storage->size(), node.as_written != nullptr};
}

void LoopReplay::start_pass(const Variables& variables) {
  // Two recordings lease their buffers at once, in the room that a tile leaves.
  constexpr std::uint64_t share_of_memory = 32;
  engine_->locked([&] {
    before_.clear();
    std::vector<runtime::Buffer> buffers;
    for (const Array* x : variables) {
      const Node& node = *Handles::node(*x);
      before_.push_back({node.fingerprint, form_of(node), imprints_of(node), node.round});
      buffers.push_back(only_buffer(node, device()));
    }
    earlier_ = std::move(recording_);
    recording_ =
        std::make_shared<runtime::Recording>(std::move(buffers), device().limits().memory / share_of_memory);
    device().record(recording_);
  });
}

std::optional<std::int64_t> LoopReplay::close(const Variables& variables) {
  device().stop_recording(*recording_);
  changed_.clear();
  std::vector<runtime::Buffer> buffers(variables.size());
  for (std::size_t at = 0; at < variables.size(); ++at) {
    const std::shared_ptr<Node>& node = Handles::node(*variables[at]);
    const Before& before = before_[at];
    if (form_of(*node) != before.form || !std::ranges::is_permutation(imprints_of(*node), before.imprints))
      recording_->spoil();
    if (node->fingerprint == before.fingerprint) continue;
    changed_.emplace_back(node.get(), std::max<std::int64_t>(node->round - before.round, 0));
    buffers[at] = only_buffer(*node, device());
    if (!buffers[at] || !is_only_owner(node)) recording_->spoil();
  }
  recording_->close(buffers);
  const bool repeats = earlier_ && recording_->repeats(*earlier_);
  earlier_.reset();
  return repeats ? recording_->period() : std::nullopt;
}

std::optional<std::int64_t> LoopReplay::end_pass(const Variables& variables, std::int64_t most,
                                                 const std::function<bool()>& should_pause) {
  const std::optional<std::int64_t> period = engine_->locked([&] { return close(variables); });
  if (!period) return std::nullopt;
  // Other threads and the callbacks have their turn between batches.
  constexpr std::int64_t batch_commands = 1024;
  most -= most % *period;
  // Only after whole periods are the variables in their own buffers.
  const std::int64_t batch =
      should_pause ? *period : batch_commands / std::max<std::int64_t>(std::ssize(recording_->commands()), 1);
  std::int64_t passes = 0;
  while (passes < most && !(should_pause && should_pause())) {
    engine_->monitor().check();
    const std::int64_t count = std::min(batch, most - passes);
    engine_->locked([&] { device().replay(*recording_, count); });
    passes += count;
  }
  engine_->locked([&] {
    for (const auto& [node, rounds] : changed_) {
      node->fingerprint = (FingerprintBuilder() << node->fingerprint << passes).finish();
      node->round += rounds * passes;
    }
    recording_.reset();
  });
  return passes;
}

}  // namespace tilecl::detail
