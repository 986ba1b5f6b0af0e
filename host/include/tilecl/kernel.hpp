#pragma once

#include <cstddef>
#include <functional>
#include <tilecl/array.hpp>

namespace tilecl {

namespace detail {
class KernelState;
struct ImageOption;
}  // namespace detail

/// The range of a launch, in one to three dimensions. It is never padded.
struct Launch {
  Shape global{};
  Shape local{};  ///< If empty, the kernel's reqd_work_group_size, or else a size that divides `global`.
  Shape offset{};
  bool split =
      true;  ///< A range beyond the device's limits runs as several enqueues; the kernel cannot tell.
};

/// An array that the kernel may write, although its writes are dropped.
struct In {
  Array array;
};

/// Room for a `local` pointer.
struct Local {
  std::int64_t bytes = 0;
};

/// A struct or a vector, laid out as in OpenCL C. It is passed by value, or to a pointer to const.
struct Bytes {
  std::vector<std::byte> bytes;

  template <class T>
  static Bytes of(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto view = std::as_bytes(std::span(&value, 1));
    return {{view.begin(), view.end()}};
  }
};

/// Some items of an array, which hold the kernel's writes afterwards, as if by Array::assign().
struct Part {
  std::reference_wrapper<Array> array;
  std::vector<Index> index;
};

/// For a `sampler_t`. The names are OpenCL's.
struct Sampler {
  enum class Addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };
  enum class Filter { nearest, linear };

  bool normalized = false;  ///< Coordinates run from 0 to 1.
  Addressing addressing = Addressing::clamp_to_edge;
  Filter filter = Filter::nearest;
};

/// One argument of a kernel. It is checked against the parameter's address space, type and size.
class Argument {
 public:
  /// Passed to a pointer that is not const, x holds the kernel's writes afterwards. Passed twice, it is one
  /// buffer.
  Argument(Array& x) : value_(&x) {}
  /// For a pointer to const. An array of one item also serves as a scalar of its type.
  Argument(const Array& x) : value_(x) {}
  /// A number becomes the parameter's type, if it fits.
  Argument(Number number) : value_(number) {}
  template <Element T>
  Argument(T number) : value_(Number(number)) {}
  /// For a float4 and the like.
  Argument(std::vector<Number> lanes) : value_(std::move(lanes)) {}
  Argument(In input) : value_(std::move(input)) {}
  Argument(Local room) : value_(room) {}
  Argument(Bytes value) : value_(std::move(value)) {}
  Argument(std::nullptr_t pointer) : value_(pointer) {}
  Argument(Part part) : value_(std::move(part)) {}
  Argument(Sampler sampler) : value_(sampler) {}

  /// An image parameter takes any array of shape ([depth or layers,] [height,] width[, 1, 2 or 4 channels]).
  /// This says that it has to be one, and whether its integers stand for 0 to 1, or if signed for -1 to 1.
  static Argument image(Argument pixels, bool normalized) {
    pixels.normalized_ = normalized;
    return pixels;
  }

 private:
  friend struct detail::Handles;
  friend struct detail::ImageOption;
  std::variant<Array*, Array, Number, std::vector<Number>, In, Local, Bytes, std::nullptr_t, Part, Sampler>
      value_;
  std::optional<bool> normalized_;
};

/// One of a Program's kernels. It returns once its work is enqueued.
class TILECL_API Kernel {
 public:
  template <class... Values>
  void operator()(const Launch& launch, Values&&... arguments) const {
    run(launch, {Argument(std::forward<Values>(arguments))...});
  }
  /// The same, for arguments that are known only at run time.
  void run(const Launch& launch, const std::vector<Argument>& arguments) const;
  /// Whether the parameter at this position, from 0, is a global pointer that is not const, or an image that
  /// is not read_only.
  bool writes(std::size_t parameter) const;

 private:
  friend class Program;
  friend class detail::KernelState;
  explicit Kernel(std::shared_ptr<detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::KernelState> state_;
};

/// Arrays that may be larger than the device, and how to cut them. Their lengths along the axis have to be
/// multiples of the shortest, in whose rows all else is counted.
struct Blocks {
  std::vector<std::reference_wrapper<Array>> arrays{};
  std::int64_t halo = 0;  ///< Rows that a block also gets on each side. Writes to them are dropped.
  int axis = 0;
  /// Where the limits allow, each block's rows, halo included, differ from the whole's by a multiple of this.
  /// So a local size that divides the whole range divides each block's.
  std::int64_t multiple = 1;
  std::optional<std::int64_t> most_rows{};  ///< Of a block with its halo, such as an image's greatest height.
};

/// Calls `work` for each block, on this thread and with no lock held. Meanwhile the arrays stand for that
/// block, whose first row, halo included, is `start`. Blocks are shared among the devices, unless a kernel
/// also writes an array that is not cut.
TILECL_API void for_each_block(const Blocks& blocks, const std::function<void(std::int64_t start)>& work);

}  // namespace tilecl
