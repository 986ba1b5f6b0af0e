#pragma once

#include <cstdint>

#include "runtime/device/buffer.hpp"

// Buffers that belong to the program whose queue a device has adopted. They count against no limit.

namespace tilecl::runtime {

class Device;

enum class ForeignUse { read, write };

/// Retains the first bytes of a cl_mem, and refuses one that does not suit.
Buffer foreign_buffer(const Device& device, void* memory, std::uint64_t bytes, ForeignUse use);

/// `at` is a multiple of a chunk's size.
Buffer foreign_part(const Buffer& whole, std::uint64_t at, std::uint64_t bytes);

bool share_memory(const Buffer& one, const Buffer& other);

}  // namespace tilecl::runtime
