#pragma once

#include <tilecl/context.hpp>

#include "host/engine/engine.hpp"

namespace tilecl::detail {

/// Chooses and checks the devices, and joins the options' cluster. With a program's own cl_command_queue, it
/// uses that one's device.
std::shared_ptr<Engine> open_engine(const ContextOptions& options, void* queue = nullptr);

/// A context without a device, which follows shapes and types under the options' limits and computes nothing.
Context dry_context(const ContextOptions& options = {});

/// The description with $TILECL_LIMITS and the options' limits applied.
runtime::Description limited(runtime::Description device, const ContextOptions& options);

}  // namespace tilecl::detail
