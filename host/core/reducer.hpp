#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "host/core/convert.hpp"

namespace tilecl::detail {

struct UserFunction;

/// The states of a few outputs on the host, in wider precision than the device's.
class HostStates {
 public:
  virtual ~HostStates() = default;
  /// Merges states as a device left them: split by split, each with one for each of the outputs.
  virtual void merge(std::int64_t first_output, std::int64_t outputs, std::int64_t splits,
                     const std::byte* partials) = 0;
  /// The states themselves, for merge_all() on another rank.
  virtual std::span<const std::byte> bytes() const = 0;
  virtual void merge_all(std::span<const std::byte> others) = 0;
  virtual Scalar finish(std::int64_t output, double ddof) const = 0;
};

/// One of kernels/reduce/reducers/, for one type of item.
struct Reducer {
  // With these, remade_reducer() gives a built-in one again.
  std::string_view name{};
  unsigned switch_bits = 0;

  std::string_view preamble;  ///< Its OpenCL source, given value_t.
  std::int64_t state_bytes = 0;
  DType result = DType::boolean;
  DType real = DType::float32;  ///< Its real_t.
  bool takes_position = false;
  double ddof = 0;
  std::function<std::unique_ptr<HostStates>(std::int64_t outputs)> host_states;
  /// The user's operator has no form for the host, and keeps the order of its operands.
  std::vector<const UserFunction*> user_functions{};

  bool is_ordered() const { return !user_functions.empty(); }
  /// The exact sum has a kernel to itself, since its states fill the local memory.
  bool is_exact() const { return name == "exact_sum"; }
};

}  // namespace tilecl::detail
