#include "host/passes/carry.hpp"

#include "host/storage/storage.hpp"

namespace tilecl::detail {

Array Carry::take() {
  if (last_owner_ == owner_) return *std::exchange(line_, std::nullopt);
  Message message = engine_->ranks()->messenger().take_over(last_owner_);
  const auto dtype = static_cast<DType>(message.back());
  const auto size = static_cast<std::int64_t>((message.size() - 1) / size_of(dtype));
  const auto storage = std::make_shared<Storage>(engine_, dtype, size);
  storage->receiver()(0, std::span(message).first(message.size() - 1));
  return make_array(engine_, stored({size}, storage));
}

void Carry::reach(const Communicator& communicator, int owner) {
  last_owner_ = std::exchange(owner_, owner);
  if (!line_ || owner == communicator.rank()) return;
  Message message(line_->size() * size_of(line_->dtype()));
  line_->read(line_->dtype(), message);
  message.push_back(static_cast<std::byte>(line_->dtype()));
  communicator.messenger().hand_over(owner, std::move(message));
  line_.reset();
}

}  // namespace tilecl::detail
