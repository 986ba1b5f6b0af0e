#include "host/passes/box_pass.hpp"

#include <algorithm>
#include <numeric>

#include "host/core/round_robin.hpp"
#include "host/core/shape.hpp"
#include "host/driver/downloads.hpp"
#include "host/driver/map_pass.hpp"
#include "host/driver/tile.hpp"
#include "host/engine/rates.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/publication.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

/// Moves on to the next box in C order. False after the last.
bool advance(Shape& first, const Shape& shape, const Shape& steps) {
  for (std::size_t axis = shape.size(); axis-- > 0; first[axis] = 0) {
    first[axis] += steps[axis];
    if (first[axis] < shape[axis]) return true;
  }
  return false;
}

/// A box that is a run of the target stays with its rank. The others would interleave, and have to travel.
void fill_from_ranks(const std::shared_ptr<Engine>& engine, const std::shared_ptr<Storage>& target,
                     const Shape& shape, const std::function<void(const PutBox&)>& produce) {
  std::vector<Publication> boxes;
  produce([&](const Box& box, const Array& items) {
    const Layout place = moved_to(dense_layout(shape), box);
    if (is_dense(place, box.extents)) return map_into(*engine, expression_of(items), target, place);
    boxes.push_back({box.first, items.eval()});
  });
  put_together(target, shape, published(engine, std::move(boxes)));
}

}  // namespace

Binding fetch_view(const Array& view, runtime::Device& device) {
  const Input& input = *Handles::node(view)->expression.as_view();
  input.storage->restore_chunks();
  if (is_dense(input.layout, view.shape()))
    input.storage->bring({input.layout.offset, input.layout.offset + view.size()});
  return Tile(*engine_of(view), device)
      .fetch(input.storage, input.layout, {Shape(view.shape().size()), view.shape()});
}

void for_each_box(Engine& engine, const Shape& shape, const Shape& steps,
                  const std::function<void(const Box&, runtime::Device&)>& visit, Carry* carry) {
  if (count_items(shape) == 0) return;
  with_communicator(engine, [&](const Communicator& communicator) {
    ProgressReporter::Pass progress(engine.progress(), count_items(shape));
    WeightedRoundRobin round_robin(rates_of(engine.devices(), false));
    Box box{Shape(shape.size()), steps};
    std::int64_t turn = 0;
    std::int64_t own_turn = 0;
    do {
      for (std::size_t axis = 0; axis < shape.size(); ++axis)
        box.extents[axis] = std::min(steps[axis], shape[axis] - box.first[axis]);
      progress.start_tile(count_items(box.extents));
      const int rank = communicator.owner_of_turn(turn++);
      if (carry != nullptr) carry->reach(communicator, rank);
      if (rank != communicator.rank()) continue;
      communicator.serve();
      const std::size_t owner = engine.pinned_device().value_or(round_robin.owner(own_turn++));
      const Engine::Pin pin(engine, owner);
      visit(box, *engine.devices()[owner]);
    } while (advance(box.first, shape, steps));
  });
}

Array from_boxes(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype,
                 const std::function<void(const PutBox&)>& produce) {
  const std::int64_t bytes = item_bytes(dtype);
  const auto storage = std::make_shared<Storage>(engine, dtype, count_items(shape));
  Array result = make_array(engine, stored(shape, storage));
  if (engine->is_dry() || result.size() == 0) return result;

  if (engine->is_shared()) {
    fill_from_ranks(engine, storage, shape, produce);
    return result;
  }
  const Layout flat = dense_layout(shape);
  const bool stays = engine->devices().size() == 1 && result.size() * bytes <= engine->memory_bytes() / 4;
  runtime::Sink to_host;
  Downloads downloads(1);
  produce([&](const Box& box, const Array& items) {
    if (box.extents == shape) {
      result = items.eval();
    } else if (stays) {
      map_into(*engine, expression_of(items), storage, moved_to(flat, box));
    } else {
      if (!to_host) to_host = storage->receiver();
      runtime::Device& device = *engine->devices()[*engine->pinned_device()];
      downloads.add(device, whole_storage(items)->read_whole(device), pack(flat, box).region, bytes, to_host);
    }
  });
  downloads.finish();
  return result;
}

Array map_boxes(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype, const Shape& steps,
                const std::function<Array(const Box&, runtime::Device&)>& compute) {
  return from_boxes(engine, shape, dtype, [&](const PutBox& put) {
    for_each_box(*engine, shape, steps,
                 [&](const Box& box, runtime::Device& device) { put(box, compute(box, device)); });
  });
}

void check_room(const Engine& engine, std::string_view work, const std::vector<std::int64_t>& buffer_bytes) {
  const std::uint64_t largest = std::ranges::max(buffer_bytes);
  const std::uint64_t total = std::accumulate(buffer_bytes.begin(), buffer_bytes.end(), std::int64_t{0});
  for (const auto& device : engine.devices()) {
    const runtime::Limits& limits = device->limits();
    // The rest is for scratch, and for the passes that fill the buffers.
    const std::uint64_t usable = limits.memory / 8 * 5;
    if (largest <= limits.alloc && total <= usable) continue;
    refuse(
        "{} has to fit the device whole: it needs {} in one buffer and {} free, which passes the limit {}={} "
        "of {}",
        work, runtime::size_text(largest), runtime::size_text(total / 5 * 8),
        largest > limits.alloc ? "alloc" : "memory",
        runtime::size_text(largest > limits.alloc ? limits.alloc : limits.memory),
        device->description().name);
  }
}

}  // namespace tilecl::detail
