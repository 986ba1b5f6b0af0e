#pragma once

#include <functional>

#include "host/graph/node.hpp"

// Arrays are values: whatever else refers to the items of one that is written keeps the old ones.
namespace tilecl::detail {

/// Makes x's items fill a storage, in C order, to which nothing else refers. Call it under the engine's lock.
const std::shared_ptr<Storage>& own_storage(Array& x);

/// Stores `value`, which has the target's type, in the view of `target` that has `shape` and that `select`
/// makes.
void write_items(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                 const Shape& shape);

}  // namespace tilecl::detail
