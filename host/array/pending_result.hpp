#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "host/array/reducer.hpp"
#include "runtime/readback.hpp"
#include "runtime/store.hpp"

namespace tilecl::detail {

/// The result of a reduction whose partial states are still on their way. The CPU finishes them, in the order
/// in which they were added, when the result is first read.
class PendingResult : public runtime::Store {
 public:
  struct Partials {
    std::shared_ptr<runtime::Readback> states;  ///< Split by split, each with `outputs` states.
    std::int64_t first_output = 0;
    std::int64_t outputs = 0;
  };

  PendingResult(const Reducer& reducer, std::int64_t outputs);

  void add(Partials partials);

  void read(std::uint64_t at, std::span<std::byte> bytes) const override;
  const std::byte* data() const override;

 private:
  void merge_oldest() const;

  std::int64_t outputs_;
  std::int64_t state_bytes_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<HostStates> states_;
  mutable std::deque<Partials> waiting_;
  mutable std::vector<std::byte> results_;
};

}  // namespace tilecl::detail
