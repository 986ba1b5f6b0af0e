#include "host/array/pending_result.hpp"

#include <algorithm>

namespace tilecl::detail {

PendingResult::PendingResult(const Reducer& reducer, std::int64_t outputs)
    : outputs_(outputs), state_bytes_(reducer.state_bytes), states_(reducer.host_states(outputs)) {}

void PendingResult::add(Partials partials) {
  // The host runs this many tiles ahead, so memory stays constant however many there are.
  constexpr std::size_t most_waiting = 64;
  if (waiting_.size() == most_waiting) merge_oldest();
  waiting_.push_back(std::move(partials));
}

void PendingResult::merge_oldest() const {
  const Partials& partials = waiting_.front();
  const std::span<const std::byte> bytes = partials.states->bytes();
  for (std::int64_t at = 0; at < std::ssize(bytes);) {
    for (std::int64_t output = 0; output < partials.outputs; ++output, at += state_bytes_) {
      states_->merge(partials.first_output + output, &bytes[at]);
    }
  }
  waiting_.pop_front();
}

const std::byte* PendingResult::data() const {
  const std::scoped_lock lock(mutex_);
  if (!states_) return results_.data();
  while (!waiting_.empty()) merge_oldest();
  for (std::int64_t output = 0; output < outputs_; ++output) {
    const Scalar result = states_->finish(output);
    results_.insert(results_.end(), result.bytes.begin(), result.bytes.begin() + item_bytes(result.dtype));
  }
  states_.reset();
  return results_.data();
}

void PendingResult::read(std::uint64_t at, std::span<std::byte> bytes) const {
  std::copy_n(data() + at, bytes.size(), bytes.data());
}

}  // namespace tilecl::detail
