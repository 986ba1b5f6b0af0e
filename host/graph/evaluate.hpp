#pragma once

#include <functional>

#include "host/graph/node.hpp"
#include "runtime/device/buffer.hpp"

// Where lazy arrays meet the driver.
namespace tilecl::detail {

/// An array whose items are undefined until they are written.
Array uninitialised(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype);

// Call these three under the engine's lock.
/// The same items in a new storage.
Expression computed(const std::shared_ptr<Engine>& engine, const Expression& expression);

/// Makes x's items fill a storage, in C order.
const std::shared_ptr<Storage>& whole_storage(const Array& x);
/// The same, and nothing else refers to that storage, so it may be written.
const std::shared_ptr<Storage>& own_storage(Array& x);

/// Hands the items to the host, in C order by their byte offsets. A lazy array is computed and not kept.
void read_items(const Array& x, const runtime::Sink& sink);
/// The same, but each item reaches only one rank of a cluster.
void read_own_items(const Array& x, const runtime::Sink& sink);

/// Stores `value`, which has the target's type, in the view of `target` that has `shape` and that `select`
/// makes. Whatever else refers to the target's items keeps the old ones.
void write_items(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                 const Shape& shape);

}  // namespace tilecl::detail
