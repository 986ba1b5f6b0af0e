#include "runtime/launch/recording.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/device/queues.hpp"

namespace tilecl::runtime {

Recording::Recording(std::vector<Buffer> variables, std::uint64_t most_bytes)
    : buffers_(std::move(variables)), variables_(buffers_.size()), bytes_left_(most_bytes) {
  std::uint64_t bytes = 0;
  for (const Buffer& buffer : buffers_) bytes += buffer ? buffer->bytes : 0;
  admits(bytes);
}

bool Recording::admits(std::uint64_t bytes) {
  constexpr std::size_t most_commands = 1024;
  if (bytes > bytes_left_ || commands_.size() == most_commands || thread_ != std::this_thread::get_id())
    spoil();
  if (!is_spoilt_) bytes_left_ -= bytes;
  return !is_spoilt_;
}

void Recording::spoil() {
  is_spoilt_ = true;
  buffers_.clear();
  commands_.clear();
}

std::optional<std::size_t> Recording::slot_of(const Buffer& buffer) const {
  const auto found = std::ranges::find(buffers_, buffer);
  return buffer && found != buffers_.end() ? std::optional(found - buffers_.begin()) : std::nullopt;
}

void Recording::add_allocation(const Buffer& buffer) {
  if (admits(buffer->bytes)) buffers_.push_back(buffer);
}

void Recording::add(Command command) {
  std::uint64_t newly_leased = 0;
  for (Arguments::Item& argument : command.arguments) {
    if (argument.long_value != nullptr) return spoil();
    if (command.slots.emplace_back(slot_of(argument.buffer))) {
      argument.buffer.reset();
    } else if (argument.buffer) {
      newly_leased += argument.buffer->bytes;
    }
  }
  if (admits(newly_leased)) commands_.push_back(std::move(command));
}

void Recording::close(const std::vector<Buffer>& variables) {
  if (is_spoilt_) return;
  successors_.resize(buffers_.size());
  std::iota(successors_.begin(), successors_.end(), 0);
  for (std::size_t variable = 0; variable < variables_; ++variable) {
    if (!variables[variable]) continue;
    const std::optional<std::size_t> slot = slot_of(variables[variable]);
    if (!slot || slot_of(buffers_[variable]) != variable) return spoil();
    successors_[variable] = *slot;
  }
  const std::span taken = std::span(successors_).first(variables_);
  if (std::ranges::any_of(taken, [&](std::size_t slot) { return std::ranges::count(taken, slot) > 1; }))
    return spoil();

  // A buffer that the variables have left takes the place of the new one that they have moved on to.
  for (std::size_t left = 0; left < variables_; ++left) {
    if (std::ranges::count(taken, left) > 0) continue;
    std::size_t slot = left;
    while (slot < variables_) slot = successors_[slot];
    successors_[slot] = left;
  }
}

bool Recording::repeats(const Recording& earlier) const {
  return !is_spoilt_ && !earlier.is_spoilt_ && successors_ == earlier.successors_ &&
         commands_ == earlier.commands_;
}

std::optional<std::int64_t> Recording::period() const {
  constexpr std::int64_t longest = 64;
  const std::span taken = std::span(successors_).first(variables_);
  std::int64_t period = 1;
  for (std::size_t slot = 0; slot < buffers_.size(); ++slot) {
    if (std::ranges::count(taken, slot) == 0 && buffers_[slot].use_count() > 1) return std::nullopt;
    if (successors_[slot] == slot) continue;
    if (buffers_[slot]->is_foreign || buffers_[slot]->bytes != buffers_[successors_[slot]]->bytes)
      return std::nullopt;
    std::int64_t length = 1;
    for (std::size_t next = successors_[slot]; next != slot; next = successors_[next]) ++length;
    period = std::lcm(period, length);
    if (period > longest) return std::nullopt;
  }
  return period;
}

void Recording::advance() {
  std::vector<Buffer> next(buffers_.size());
  for (std::size_t slot = 0; slot < next.size(); ++slot) next[slot] = std::move(buffers_[successors_[slot]]);
  buffers_ = std::move(next);
}

}  // namespace tilecl::runtime
