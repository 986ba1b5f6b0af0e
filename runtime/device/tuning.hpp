#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

/// One named value of a device's tuning. Declare it at namespace scope, beside the code that reads it; that
/// alone makes it known to $TILECL_TUNING and to stored records.
class Tunable {
 public:
  struct Range {
    std::int64_t least;
    std::int64_t most;
  };
  /// Its value in each built-in record. A GPU takes "gpu", and then each of the others that describes it. On
  /// a CPU a group is one work-item, which walks a long contiguous run that the compiler vectorises.
  struct Defaults {
    std::optional<std::int64_t> gpu{};
    std::optional<std::int64_t> cpu{};
    std::optional<std::int64_t> nvidia{};
    std::optional<std::int64_t> hopper{};
    std::optional<std::int64_t> amd{};
    std::optional<std::int64_t> intel{};
    std::optional<std::int64_t> integrated{};
  };

  /// `released_name` is the one in the tuning files of earlier releases, if that differs.
  Tunable(std::string_view name, Range range, const Defaults& defaults,
          std::string_view released_name = {}) noexcept;
  Tunable(const Tunable&) = delete;
  Tunable& operator=(const Tunable&) = delete;

  /// Returns null for an unknown name.
  static const Tunable* named(std::string_view name);

 private:
  friend class Tuning;

  std::string_view name_;
  std::string_view released_name_;
  Range range_;
  Defaults defaults_;
  std::size_t number_;
};

/// The values of all the tunables for one device. They yield both the built-in kernels' defines and their
/// grids.
class Tuning {
 public:
  /// Applies the records for the device's type and vendor, then the items of `setting`, each the name of a
  /// record or name=value. Items that mean nothing are added to `ignored`.
  Tuning(const Description& device, std::string_view setting, std::vector<std::string>& ignored);

  std::int64_t operator[](const Tunable& tunable) const { return values_[tunable.number_]; }

 private:
  // Each returns false if there is no such record, or no such name and value.
  bool apply_record(std::string_view name);
  bool assign(std::string_view item);

  std::vector<std::int64_t> values_;
};

}  // namespace tilecl::runtime

namespace tilecl::tunables {

using runtime::Tunable;

/// With 1, independent launches take turns on two queues, which hides the gaps between them.
inline const Tunable side_queue{"side_queue", {0, 1}, {.gpu = 0, .cpu = 0, .nvidia = 1}};
/// The kernels of a plan that are built side by side. With 0 it depends on the driver.
inline const Tunable build_threads{"build_threads", {0, 64}, {.gpu = 0, .cpu = 0}};
/// The threads that copy through pinned memory, in each direction.
inline const Tunable transfer_threads{"transfer_threads", {1, 32}, {.gpu = 12, .cpu = 12}};
/// The size of the pieces that those threads copy.
inline const Tunable transfer_kib{"transfer_kib", {1, 65536}, {.gpu = 4096, .cpu = 2048}};

}  // namespace tilecl::tunables
