#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/device/buffer.hpp"

namespace tilecl::runtime {

struct ImageUse;

[[noreturn]] void fail_to_narrow(const std::string& value);

/// A kernel would index out of bounds with an integer that has wrapped, so that is an error instead.
template <class T, class From>
T narrowed(From value) {
  if constexpr (std::is_integral_v<T> && std::is_integral_v<From> && !std::is_same_v<From, bool>) {
    if (!std::in_range<T>(value)) fail_to_narrow(std::to_string(value));
  }
  return static_cast<T>(value);
}

/// `bytes` is any other value, whose size the driver checks.
enum class ArgumentType : std::uint8_t {
  unknown,
  buffer,
  local,
  bytes,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

/// A number for a parameter of that type. An integer that does not fit is an error.
template <class T, ArgumentType type>
struct Typed {
  explicit Typed(auto given) : value(narrowed<T>(given)) {}

  T value;
};
using Int = Typed<std::int32_t, ArgumentType::int32>;
using Uint = Typed<std::uint32_t, ArgumentType::uint32>;
using Long = Typed<std::int64_t, ArgumentType::int64>;
using Ulong = Typed<std::uint64_t, ArgumentType::uint64>;
using Float = Typed<float, ArgumentType::float32>;
using Double = Typed<double, ArgumentType::float64>;

/// Room in local memory.
struct Local {
  std::size_t bytes;
};

/// The arguments of one launch, in order, as in `{buffer, Uint(size), Long(first)}`. It leases the buffers
/// among them.
class Arguments {
 public:
  struct Item {
    Item(Buffer buffer) : buffer(std::move(buffer)) {}
    /// The kernel gets an image with the buffer's content.
    Item(Buffer buffer, const ImageUse* image) : buffer(std::move(buffer)), image(image) {}
    Item(Local room) : type(ArgumentType::local), size(room.bytes) {}
    /// A value of more than 16 bytes is not copied, and has to outlive the launch.
    Item(std::span<const std::byte> bytes, ArgumentType type = ArgumentType::bytes);
    template <class T, ArgumentType of_type>
    Item(Typed<T, of_type> number) : Item(std::as_bytes(std::span(&number.value, 1)), of_type) {}

    const std::byte* value() const { return long_value != nullptr ? long_value : short_value.data(); }

    alignas(16) std::array<std::byte, 16> short_value{};
    const std::byte* long_value = nullptr;
    Buffer buffer;  ///< It is empty for a null pointer.
    const ImageUse* image = nullptr;
    ArgumentType type = ArgumentType::buffer;
    std::size_t size = 0;
    bool operator==(const Item&) const = default;
  };

  Arguments(std::initializer_list<Item> items = {});

  void add(Item item) { items_.push_back(std::move(item)); }
  friend Arguments operator+(Arguments first, const Arguments& rest) {
    first.items_.insert(first.items_.end(), rest.items_.begin(), rest.items_.end());
    return first;
  }

  const std::vector<Item>& items() const { return items_; }
  /// Fails unless there is one argument for each parameter, of its type where that is known.
  void check(std::string_view kernel, std::span<const ArgumentType> parameters) const;

 private:
  std::vector<Item> items_;
};

}  // namespace tilecl::runtime
