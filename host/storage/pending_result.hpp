#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "host/core/reducer.hpp"
#include "runtime/memory/readback.hpp"
#include "runtime/memory/store.hpp"

namespace tilecl::detail {

/// The states of a few outputs, whose partial states may still be on their way. The CPU merges those in the
/// order in which they were added, when it has to.
class PendingStates {
 public:
  /// One tile's states: split by split, each with `outputs` of them.
  struct Partials {
    std::shared_ptr<runtime::Readback> source;
    std::int64_t first_byte = 0;
    std::int64_t splits = 0;
    std::int64_t first_output = 0;
    std::int64_t outputs = 0;
  };

  PendingStates(const Reducer& reducer, std::int64_t outputs)
      : outputs_(outputs), states_(reducer.host_states(outputs)) {}

  void add(std::vector<Partials> batch);
  /// Waits for all that was added, which may go on afterwards.
  Scalar finish(std::int64_t output, double ddof);
  /// The same, for all the outputs.
  HostStates& merged();
  std::int64_t outputs() const { return outputs_; }

 private:
  void merge_until(std::size_t batches_left);

  std::int64_t outputs_;
  std::unique_ptr<HostStates> states_;
  std::list<std::vector<Partials>> waiting_;
};

/// The items of a reduction's result, which are finished when they are first read.
class PendingResult : public runtime::Store {
 public:
  PendingResult(const Reducer& reducer, std::int64_t outputs)
      : outputs_(outputs), ddof_(reducer.ddof), states_(reducer, outputs) {}

  PendingStates& states() { return states_; }

  void read(std::uint64_t at, std::span<std::byte> bytes) const override;
  const std::byte* data() const override;

 private:
  std::int64_t outputs_;
  double ddof_;
  mutable std::mutex mutex_;
  mutable PendingStates states_;
  mutable std::vector<std::byte> results_;
};

}  // namespace tilecl::detail
