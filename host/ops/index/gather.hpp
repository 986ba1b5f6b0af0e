#pragma once

#include "host/storage/storage.hpp"

// Reads and writes at computed addresses, which have to lie within the storage.
namespace tilecl::detail {

Array gathered(const std::shared_ptr<Storage>& table, const Array& addresses);

/// The values are broadcast with the addresses, and the last of equal addresses wins.
void scatter(Storage& target, const Array& addresses, const Array& values);

}  // namespace tilecl::detail
