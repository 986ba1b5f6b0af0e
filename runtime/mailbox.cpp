#include "runtime/mailbox.hpp"

#include <algorithm>

namespace tilecl::runtime {

class Mailbox::Letter : public Readback {
 public:
  /// Without a slot, the device writes straight into the letter's own memory.
  Letter(std::byte* slot, std::size_t bytes) : slot_(slot), content_(bytes) {}
  Letter(const Letter&) = delete;
  Letter& operator=(const Letter&) = delete;
  ~Letter() override {
    if (slot_ == nullptr && arrived() != nullptr) clWaitForEvents(1, &arrived());
  }

  std::byte* destination() { return slot_ != nullptr ? slot_ : content_.data(); }

  std::span<const std::byte> bytes() override {
    if (arrived() != nullptr) {
      arrived.wait();
      if (slot_ != nullptr) std::copy_n(slot_, content_.size(), content_.data());
      arrived = {};
    }
    return content_;
  }

  cl::Event arrived;

 private:
  std::byte* slot_;
  std::vector<std::byte> content_;
};

Mailbox::Mailbox(const Queues& queues, const Limits& limits)
    : queues_(queues),
      slot_bytes_(std::min({std::uint64_t{1} << 20, limits.alloc, limits.memory / 8}) / slot_count) {}

std::shared_ptr<Readback> Mailbox::read(Block& block, std::size_t bytes) {
  std::shared_ptr<Letter> letter;
  if (bytes <= slot_bytes_) {
    if (!memory_) memory_.emplace(queues_, slot_bytes_ * slot_count);
    const std::size_t slot = turn_++ % slot_count;
    if (const auto unread = letters_.at(slot).lock()) unread->bytes();
    letter = std::make_shared<Letter>(memory_->data() + slot * slot_bytes_, bytes);
    letters_.at(slot) = letter;
  } else {
    letter = std::make_shared<Letter>(nullptr, bytes);
  }
  std::vector<cl::Event> waits;
  queues_.order_after(block, Queue::compute, waits);
  queues_[Queue::compute].enqueueReadBuffer(block.memory, CL_FALSE, 0, bytes, letter->destination(), &waits,
                                            &letter->arrived);
  block.used(Queue::compute, letter->arrived);
  queues_.record(Queue::compute, "read partial states", bytes, letter->arrived);
  queues_[Queue::compute].flush();
  return letter;
}

}  // namespace tilecl::runtime
