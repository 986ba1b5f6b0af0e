#include "host/passes/box_pass.hpp"

#include <algorithm>
#include <numeric>

#include "host/core/shape.hpp"
#include "host/driver/affinity.hpp"
#include "host/driver/downloads.hpp"
#include "host/driver/map_pass.hpp"
#include "host/driver/scheduler.hpp"
#include "host/driver/tile.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/publication.hpp"
#include "host/storage/host_items.hpp"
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

}  // namespace

Binding fetch_view(const Array& view, runtime::Device& device) {
  const Input input = *expression_of(view).as_view();
  input.storage->chunks().restore();
  if (is_dense(input.layout, view.shape()))
    input.storage->distribution().bring({input.layout.offset, input.layout.offset + view.size()});
  return Tile(*engine_of(view), device)
      .fetch(input.storage, input.layout, {Shape(view.shape().size()), view.shape()});
}

void for_each_box(Engine& engine, const Shape& shape, const Shape& steps,
                  const std::function<void(const Box&, runtime::Device&)>& visit, Relay* relay) {
  if (count_items(shape) == 0) return;
  with_communicator(engine, [&](const Communicator& communicator) {
    Scheduler scheduler(engine, communicator, {});
    scheduler.expect(count_items(shape));
    Box box{Shape(shape.size()), steps};
    do {
      for (std::size_t axis = 0; axis < shape.size(); ++axis)
        box.extents[axis] = std::min(steps[axis], shape[axis] - box.first[axis]);
      Turn turn{scheduler.next_owner(), count_items(box.extents)};
      if (relay != nullptr) turn.before = [&, rank = turn.owner.rank] { relay->reach(communicator, rank); };
      turn.work = [&, owner = turn.owner] { visit(box, scheduler.device(owner)); };
      scheduler.add(std::move(turn));
    } while (advance(box.first, shape, steps));
  });
}

Array from_boxes(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype,
                 const std::function<void(const PutBox&)>& produce) {
  const std::int64_t bytes = item_bytes(dtype);
  const auto storage = std::make_shared<Storage>(engine, dtype, count_items(shape));
  Array result = make_array(engine, stored(shape, storage));
  if (engine->is_dry() || result.size() == 0) return result;

  const Layout flat = dense_layout(shape);
  const bool is_shared = engine->is_shared();
  const bool stays = is_shared || (engine->devices().size() == 1 &&
                                   result.size() * bytes <= engine->plan().memory_bytes / 4);
  runtime::Sink to_host;
  Downloads downloads(1);
  // No rank may write between another's items, so such boxes are put together afterwards.
  std::vector<Publication> interleaved;
  produce([&](const Box& box, const Array& items) {
    const Layout place = moved_to(flat, box);
    if (is_shared && !is_dense(place, box.extents)) {
      interleaved.push_back({box.first, items.eval()});
    } else if (!is_shared && box.extents == shape) {
      result = items.eval();
    } else if (stays) {
      map_into(*engine, expression_of(items), storage, place);
    } else {
      if (!to_host) to_host = receiver_of(*storage);
      runtime::Device& device = *engine->devices()[*Affinity::current(*engine)];
      downloads.add(device, whole_storage(items)->read_whole(device), pack(flat, box).region, bytes, to_host);
    }
  });
  downloads.finish();
  put_together(storage, shape, published(engine, std::move(interleaved)));
  return result;
}

std::vector<Array> from_boxes(const std::shared_ptr<Engine>& engine, const std::vector<Outline>& outlines,
                              const std::function<void(const std::vector<PutBox>&)>& produce) {
  std::vector<Array> results;
  std::vector<PutBox> puts;
  const std::function<void(std::size_t)> open = [&](std::size_t at) {
    if (at == outlines.size()) return puts.size() == at ? produce(puts) : void();
    bool is_open = false;
    const Array result = from_boxes(engine, outlines[at].shape, outlines[at].dtype, [&](const PutBox& put) {
      is_open = true;
      puts.push_back(put);
      open(at + 1);
    });
    if (!is_open) open(at + 1);
    results.insert(results.begin(), result);
  };
  open(0);
  return results;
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
