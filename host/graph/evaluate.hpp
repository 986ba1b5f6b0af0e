#pragma once

#include <functional>

#include "host/graph/node.hpp"
#include "runtime/device/buffer.hpp"

// Where operations ask for the items of lazy arrays.
namespace tilecl::detail {

/// An array whose items are undefined until they are written.
Array uninitialised(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype);

/// The array's code, once the reductions that it reads have been started.
Expression expression_of(const Array& x);
/// Whether it has code of its own, and is not just a view of items that are stored or that a reduction gives.
bool is_computed(const Array& x);

/// Whether two arrays have the same code, and so equal items. Call it under the engine's lock.
bool have_same_code(const Array& a, const Array& b);

/// Who is going to read the arrays.
enum class Reader { host, kernels };
/// Makes views of stored items of the arrays, in as few passes as can be. Those in `welcome`
/// follow only if that takes little more.
void evaluate_together(std::span<const Array> arrays, Reader reader, std::span<const Array> welcome = {});
/// Notes that the caller is likely to read a lazy array, which then goes with the first that shares its work.
void expect_to_be_read(const Array& x);
/// Starts the reductions and the postponed operations that this thread holds.
void start_pending(Engine& engine);

/// Makes x's items fill a storage, in C order. Call it under the engine's lock.
const std::shared_ptr<Storage>& whole_storage(const Array& x);

/// Hands the items to the host, in C order by their byte offsets. A lazy array is computed and not kept,
/// unless keeping it saves a pass.
void read_items(const Array& x, const runtime::Sink& sink);
/// The same, but each item reaches only one rank of a cluster.
void read_own_items(const Array& x, const runtime::Sink& sink);

}  // namespace tilecl::detail
