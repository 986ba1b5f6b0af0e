#pragma once

#include <memory>
#include <string>
#include <tilecl/array.hpp>
#include <vector>

#include "runtime/memory/store.hpp"

namespace tilecl::detail {

/// How a file holds its items.
struct ItemFormat {
  DType dtype = DType::boolean;
  bool is_big_endian = false;

  std::size_t bytes() const { return size_of(dtype); }
  void to_host_order(std::span<std::byte> items) const;
};

/// What every reader gives: one array of a file, as it lies there.
struct Items {
  std::string name{};  ///< For errors.
  ItemFormat format{};
  Shape shape{};
  bool fortran_order = false;
  std::shared_ptr<const runtime::Store> bytes{};  ///< Read in whole items. A dry engine may get none.

  std::vector<std::string> column_names{};
  std::string notice{};      ///< A stack gives only the first of its members'.
  bool reads_alone = false;  ///< Threads would only wait for each other.

  std::uint64_t byte_count() const;
  /// Refuses them if the file has room for fewer bytes.
  void check_room(std::uint64_t room) const { check_room(room, byte_count()); }
  void check_room(std::uint64_t room, std::uint64_t stored_bytes) const;
};

/// Both convert the items on demand, to `dtype` if there is one.
Array array_of(const Context& context, const Items& items, std::optional<DType> dtype);
Array stack_of(const Context& context, const std::vector<Items>& members, std::optional<DType> dtype);

}  // namespace tilecl::detail
