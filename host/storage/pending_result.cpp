#include "host/storage/pending_result.hpp"

#include <algorithm>

namespace tilecl::detail {

void PendingStates::add(std::vector<Partials> batch) {
  // The host runs this far ahead, so memory stays constant however many tiles there are.
  constexpr std::size_t most_batches = 4;
  waiting_.push_back(std::move(batch));
  merge_until(most_batches);
}

void PendingStates::merge_until(std::size_t batches_left) {
  for (; waiting_.size() > batches_left; waiting_.pop_front()) {
    // All are waited for first, so that a failure leaves none merged twice.
    for (const Partials& partials : waiting_.front()) partials.source->bytes();
    for (const Partials& partials : waiting_.front()) {
      states_->merge(partials.first_output, partials.outputs, partials.splits,
                     &partials.source->bytes()[partials.first_byte]);
    }
  }
}

Scalar PendingStates::finish(std::int64_t output, double ddof) { return merged().finish(output, ddof); }

HostStates& PendingStates::merged() {
  merge_until(0);
  return *states_;
}

const std::byte* PendingResult::data() const {
  const std::scoped_lock lock(mutex_);
  if (!results_.empty()) return results_.data();
  for (std::int64_t output = 0; output < outputs_; ++output) {
    const Scalar result = states_.finish(output, ddof_);
    results_.insert(results_.end(), result.bytes.begin(), result.bytes.begin() + item_bytes(result.dtype));
  }
  return results_.data();
}

void PendingResult::read(std::uint64_t at, std::span<std::byte> bytes) const {
  std::copy_n(data() + at, bytes.size(), bytes.data());
}

}  // namespace tilecl::detail
