#include "host/passes/carry.hpp"

#include "host/storage/host_items.hpp"

namespace tilecl::detail {

void Relay::reach(const Communicator& communicator, int owner) {
  last_owner_ = std::exchange(owner_, owner);
  if (last_owner_ != communicator.rank() || owner == last_owner_) return;
  if (std::optional<Message> state = release()) communicator.messenger().hand_over(owner, std::move(*state));
}

std::optional<Message> Relay::arrival() const {
  if (last_owner_ == owner_) return std::nullopt;
  return engine_->ranks()->messenger().take_over(last_owner_);
}

Array Carry::take() {
  const std::optional<Message> message = arrival();
  if (!message) return *std::exchange(line_, std::nullopt);
  const auto dtype = static_cast<DType>(message->back());
  const auto size = static_cast<std::int64_t>((message->size() - 1) / size_of(dtype));
  const auto storage = std::make_shared<Storage>(engine(), dtype, size);
  receiver_of (*storage)(0, std::span(*message).first(message->size() - 1));
  return make_array(engine(), stored({size}, storage));
}

std::optional<Message> Carry::release() {
  if (!line_) return std::nullopt;
  Message message(line_->size() * size_of(line_->dtype()));
  line_->read(line_->dtype(), message);
  message.push_back(static_cast<std::byte>(line_->dtype()));
  line_.reset();
  return message;
}

}  // namespace tilecl::detail
