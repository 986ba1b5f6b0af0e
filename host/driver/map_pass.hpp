#pragma once

#include "host/codegen/expression.hpp"
#include "host/storage/storage.hpp"

// The driver's map pass: tiles are independent. Call it under the engine's lock.
namespace tilecl::detail {

/// The inputs' layouts, and then `target` for each output.
Domain map_domain(const Expression& expression, const Layout& target);

/// Stores each output where `layout` puts it in its target, which the expression must not read.
void map_into(Engine& engine, const Expression& expression, std::span<const std::shared_ptr<Storage>> targets,
              const Layout& layout);
inline void map_into(Engine& engine, const Expression& expression, const std::shared_ptr<Storage>& target,
                     const Layout& layout) {
  map_into(engine, expression, std::span(&target, 1), layout);
}

/// Hands the expression's items to the host by their offsets in C order, a tile at a time, and stores
/// nothing. A rank gets those of its own tiles.
void map_to_host(Engine& engine, const Expression& expression, const runtime::Sink& sink);

/// Starts bringing to the device what a later pass over a small expression is going to read.
void fetch_ahead(Engine& engine, const Expression& expression, std::size_t device);

/// True if it transposes an input that does not fit the device. Only map_to_host() does that in linear time,
/// since its tiles need not follow the target's chunks.
bool turns_large_input(const Engine& engine, const Expression& expression);

/// Whether it only rounds one item to a half, as the end of a sum does. map_to_host() then needs no kernel.
bool rounds_host_scalar(const Engine& engine, const Expression& expression);

}  // namespace tilecl::detail
