#pragma once

#include "host/storage/storage.hpp"

// These move all of a storage's items between it and the host. Call them under the engine's lock.
namespace tilecl::detail {

/// Gives a new storage the items of `source`.
void fill_from_host(Storage& storage, const runtime::Fill& source);
/// Gives a new storage its items. The caller hands them all to the result, in any order, before any use.
runtime::Sink receiver_of(Storage& storage);
/// Reads the items by their offsets in bytes, from their copies off the devices.
runtime::Fill reader_of(const Storage& storage);

}  // namespace tilecl::detail
