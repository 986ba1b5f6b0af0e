#pragma once

#include "host/codegen/parameters.hpp"
#include "host/graph/node.hpp"
#include "host/passes/carry.hpp"

// The driver's pass for operations that need whole matrices or lines in plain buffers, and so choose their
// own boxes. Call it under the engine's lock.

namespace tilecl::detail {

/// Brings all of a view of stored items to the device, with its axes in their order in memory.
/// A rank keeps a contiguous run that it had to ask for.
Binding fetch_view(const Array& view, runtime::Device& device);

/// Visits the boxes of a grid in C order, each as a turn.
void for_each_box(Engine& engine, const Shape& shape, const Shape& steps,
                  const std::function<void(const Box&, runtime::Device&)>& visit, Relay* relay = nullptr);

/// Takes the items of a box. Call it during the turn that has computed them.
using PutBox = std::function<void(const Box& box, const Array& items)>;

/// The array whose boxes `produce` gives, each once and in any order. Those of a large one go straight to the
/// host, so that no chunk travels twice.
Array from_boxes(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype,
                 const std::function<void(const PutBox&)>& produce);

struct Outline {
  Shape shape;
  DType dtype;
};

/// The same for several arrays at once, of which `produce` gets a function for each. All of them have items,
/// or none.
std::vector<Array> from_boxes(const std::shared_ptr<Engine>& engine, const std::vector<Outline>& outlines,
                              const std::function<void(const std::vector<PutBox>&)>& produce);

/// for_each_box() and from_boxes() together, for boxes that are independent.
Array map_boxes(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype, const Shape& steps,
                const std::function<Array(const Box&, runtime::Device&)>& compute);

/// Refuses work that cannot be cut, and whose buffers of these sizes do not fit every device together.
void check_room(const Engine& engine, std::string_view work, const std::vector<std::int64_t>& buffer_bytes);

}  // namespace tilecl::detail
