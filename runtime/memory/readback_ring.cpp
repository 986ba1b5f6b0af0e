#include "runtime/memory/readback_ring.hpp"

#include <algorithm>

#include "runtime/device/process.hpp"

namespace tilecl::runtime {

class ReadbackRing::Letter : public Readback {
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

ReadbackRing::ReadbackRing(const Queues& queues, const Limits& limits)
    : queues_(queues),
      slot_bytes_(std::min({std::uint64_t{1} << 20, limits.alloc, limits.memory / 8}) / slot_count) {}

std::shared_ptr<Readback> ReadbackRing::read(Block& block, std::size_t bytes) {
  // Behind its kernel on the same queue, the read needs no event to wait for.
  const Queue queue = block.last_queue;
  std::shared_ptr<Letter> letter;
  Slot* slot = nullptr;
  if (bytes <= slot_bytes_) {
    if (!memory_) memory_.emplace(queues_, slot_bytes_ * slot_count);
    const std::size_t number = turn_++ % slot_count;
    slot = &slots_.at(number);
    if (const auto unread = slot->letter.lock()) unread->bytes();
    slot->letter = letter = make_driver_object<Letter>(memory_->data() + number * slot_bytes_, bytes);
  } else {
    letter = make_driver_object<Letter>(nullptr, bytes);
  }
  // A letter that nobody wants any more may still be on its way into the slot.
  std::vector<cl::Event> waits;
  if (slot != nullptr) queues_.order_after(slot->uses, queue, waits);
  queues_[queue].enqueueReadBuffer(block.memory, CL_FALSE, 0, bytes, letter->destination(), &waits,
                                   &letter->arrived);
  block.used(queue, letter->arrived);
  if (slot != nullptr) slot->uses.used(queue, letter->arrived);
  queues_.record(queue, "read partial states", bytes, letter->arrived);
  queues_[queue].flush();
  return letter;
}

}  // namespace tilecl::runtime
