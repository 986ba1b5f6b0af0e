#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/device/buffer.hpp"

namespace tilecl::runtime {

struct Kernel;
class UserKernel;

struct KernelSource {
  std::string text;  ///< May include the built-in files.
  std::string entry;
  std::vector<std::string> users{};  ///< Users' sources that precede the text.
};

/// A line of work-groups, and what running it takes.
struct Grid {
  std::uint64_t groups = 0;
  std::uint64_t group_size = 1;
  double cost = 1;             ///< Roughly, in instructions.
  std::uint64_t bytes = 0;     ///< That it has to read or write.
  bool on_side_queue = false;  ///< It may then overlap the launches before and after it.
};

[[noreturn]] void fail_to_narrow(const std::string& value);

/// A kernel would index out of bounds with an integer that has wrapped, so that is an error instead.
template <class T, class From>
T narrowed(From value) {
  if constexpr (std::is_integral_v<T> && std::is_integral_v<From> && !std::is_same_v<From, bool>) {
    if (!std::in_range<T>(value)) fail_to_narrow(std::to_string(value));
  }
  return static_cast<T>(value);
}

/// The arguments of one launch, in order. It leases the buffers among them.
class Arguments {
 public:
  struct Item {
    Buffer buffer;  ///< Passed if `size` is 0; empty for a null pointer.
    std::size_t size = 0;
    alignas(16) std::array<std::byte, 16> value{};
    const std::byte* long_value = nullptr;
    bool is_local = false;
  };

  Arguments() { items_.reserve(16); }

  void add(Buffer buffer) { items_.push_back({std::move(buffer)}); }

  void add_local(std::size_t bytes) {
    items_.push_back({.buffer = nullptr, .size = bytes, .is_local = true});
  }
  /// A value of more than 16 bytes is not copied, and has to outlive the launch.
  void add_bytes(std::span<const std::byte> value) {
    Item& item = items_.emplace_back();
    item.size = value.size();
    if (value.size() > item.value.size()) {
      item.long_value = value.data();
    } else {
      std::memcpy(item.value.data(), value.data(), value.size());
    }
  }

  /// The kernel's parameter type has to be said outright. An integer that does not fit it is an error.
  template <class T>
  void add(auto value) {
    const T converted = narrowed<T>(value);
    add_bytes(std::as_bytes(std::span(&converted, 1)));
  }

  const std::vector<Item>& items() const { return items_; }

 private:
  std::vector<Item> items_;
};

}  // namespace tilecl::runtime
