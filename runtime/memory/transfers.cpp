#include "runtime/memory/transfers.hpp"

#include <algorithm>

#include "runtime/base/arithmetic.hpp"
#include "runtime/memory/store.hpp"

namespace tilecl::runtime {
namespace {

/// All the slots together pin no more than the device's own budget.
std::uint64_t piece_bytes(const Limits& limits, const Tuning& tuning) {
  return power_below(std::min(
      {static_cast<std::uint64_t>(tuning[tunables::transfer_kib]) << 10, limits.alloc, limits.memory / 128}));
}

/// Drivers spin in their own wait, and a pool of spinning threads would take the cores from those that copy.
void await(const cl::Event& event, bool sleeps) {
  while (sleeps && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE)
    std::this_thread::sleep_for(std::chrono::microseconds(30));
  event.wait();
}

/// For a destructor. If the device has failed, its next use will say so.
template <class Work>
void quietly(Work work) {
  try {
    work();
  } catch (...) {
    return;
  }
}

std::vector<cl::Event> waits_for(const Queues& queues, const Block& block, Queue queue) {
  std::vector<cl::Event> waits;
  queues.order_after(block, queue, waits);
  return waits;
}

}  // namespace

class Transfers::Upload : public Transfer {
 public:
  Upload(Transfers& owner, Block& block, std::uint64_t start, std::uint64_t bytes, Fill fill)
      : owner_(owner), block_(block), waits_(waits_for(owner.queues_, block, Queue::upload)) {
    task_.emplace(
        owner.uploaders_, bytes,
        [this, start, fill = std::move(fill)](std::uint64_t at, std::uint64_t count, std::size_t worker) {
          Sender& sender = owner_.senders_[worker];
          Slot& slot = sender.slots.at(sender.turn++ % sender.slots.size());
          const bool is_pool_thread = worker < owner_.uploaders_.size();
          owner_.copy_piece(owner_.uploaders_, worker, at, {owner_.when_free(slot, is_pool_thread), count},
                            fill);
          // A piece that waited in the queue would hold up those of other buffers. A lone piece is sent by
          // the caller, which has to run ahead.
          for (const cl::Event& event : waits_) {
            if (is_pool_thread) await(event, true);
          }
          send(slot, start + at, count, is_pool_thread ? nullptr : &waits_);
        });
  }
  ~Upload() override {
    quietly([this] { conclude(); });
  }

  void wait() override {
    task_->wait();
    // Later commands wait only for the last piece, and would not notice that another had failed.
    if (pieces_.size() > 1) {
      for (const cl::Event& piece : pieces_) await(piece, true);
    }
    conclude();
  }

 private:
  void send(Slot& slot, std::uint64_t at, std::uint64_t count, const std::vector<cl::Event>* waits) {
    const Queues& queues = owner_.queues_;
    const std::scoped_lock lock(mutex_);
    queues[Queue::upload].enqueueWriteBuffer(block_.memory, CL_FALSE, at, count, slot.memory->data(), waits,
                                             &slot.busy);
    pieces_.push_back(slot.busy);
    queues.record(Queue::upload, "upload", count, slot.busy);
    queues[Queue::upload].flush();
  }

  void conclude() {
    task_.reset();
    if (!pieces_.empty()) block_.used(Queue::upload, pieces_.back());
    pieces_.clear();
  }

  Transfers& owner_;
  Block& block_;
  std::mutex mutex_;
  std::vector<cl::Event> waits_;
  std::vector<cl::Event> pieces_;  ///< In the order in which they arrive.
  std::optional<ThreadPool::Task> task_;
};

class Transfers::Download : public Transfer {
 public:
  Download(Transfers& owner, const Block& block, std::uint64_t start, std::uint64_t bytes, Sink sink,
           std::uint64_t most_piece_bytes)
      : task_(
            owner.downloaders_, bytes,
            [&owner, start, memory = block.memory, waits = waits_for(owner.queues_, block, Queue::download),
             sink = std::move(sink)](std::uint64_t at, std::uint64_t count, std::size_t worker) {
              const Queues& queues = owner.queues_;
              Slot& slot = owner.receivers_[worker];
              const bool is_pool_thread = worker < owner.downloaders_.size();
              for (const cl::Event& event : waits) await(event, is_pool_thread);
              queues[Queue::download].enqueueReadBuffer(memory, CL_FALSE, start + at, count,
                                                        owner.when_free(slot, is_pool_thread), nullptr,
                                                        &slot.busy);
              queues.record(Queue::download, "download", count, slot.busy);
              queues[Queue::download].flush();
              owner.copy_piece(owner.downloaders_, worker, at, {owner.when_free(slot, is_pool_thread), count},
                               std::cref(sink));
            },
            most_piece_bytes) {}

  void wait() override { task_.wait(); }

 private:
  ThreadPool::Task task_;
};

class Transfers::InPlace : public Transfer {
 public:
  InPlace(const Queues& queues, Queue queue, Block& block, std::uint64_t start, std::uint64_t bytes)
      : queues_(queues), queue_(queue), block_(block), bytes_(bytes) {
    const std::vector<cl::Event> waits = waits_for(queues, block, queue);
    const cl_map_flags access = queue == Queue::upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
    memory_ = static_cast<std::byte*>(
        queues[queue].enqueueMapBuffer(block.memory, CL_FALSE, access, start, bytes, &waits, &mapped_));
  }
  ~InPlace() override {
    quietly([this] { conclude(); });
  }

  void start(ThreadPool& threads, Fill visit, std::uint64_t most_piece_bytes = UINT64_MAX) {
    task_.emplace(
        threads, bytes_,
        [this, visit = std::move(visit)](std::uint64_t at, std::uint64_t count, std::size_t worker) {
          mapped_.wait();
          const Trace::Span span = queues_.host_span(queue_, worker, count);
          visit(at, {memory_ + at, count});
        },
        most_piece_bytes);
  }

  void wait() override {
    task_->wait();
    conclude();
  }

 private:
  void conclude() {
    task_.reset();
    if (memory_ == nullptr) return;
    // Kernels may have read the block since it was mapped.
    const std::vector<cl::Event> waits = waits_for(queues_, block_, queue_);
    cl::Event unmapped;
    queues_[queue_].enqueueUnmapMemObject(block_.memory, std::exchange(memory_, nullptr), &waits, &unmapped);
    block_.used(queue_, unmapped);
  }

  const Queues& queues_;
  Queue queue_;
  Block& block_;
  std::uint64_t bytes_;
  std::byte* memory_;
  cl::Event mapped_;
  std::optional<ThreadPool::Task> task_;
};

Transfers::Transfers(const Queues& queues, const Description& device, const Tuning& tuning,
                     const Monitor& monitor)
    : queues_(queues),
      shares_host_memory_(device.shares_host_memory),
      shared_copy_bytes_(power_below(static_cast<std::uint64_t>(tuning[tunables::shared_copy_kib]) << 10)),
      uploaders_(tuning[tunables::transfer_threads], piece_bytes(device.limits, tuning), monitor),
      downloaders_(tuning[tunables::transfer_threads], piece_bytes(device.limits, tuning), monitor),
      senders_(uploaders_.size() + 1),
      receivers_(downloaders_.size() + 1) {}

std::byte* Transfers::when_free(Slot& slot, bool is_pool_thread) const {
  if (!slot.memory) slot.memory.emplace(queues_, uploaders_.piece_bytes());
  if (const cl::Event busy = std::exchange(slot.busy, {}); busy() != nullptr) await(busy, is_pool_thread);
  return slot.memory->data();
}

void Transfers::copy_piece(ThreadPool& pool, std::size_t worker, std::uint64_t at, std::span<std::byte> piece,
                           const Fill& copy) const {
  // The caller must not wait behind the transfers that run in the background.
  if (worker < pool.size() || piece.size() <= shared_copy_bytes_ || !pool.is_idle()) return copy(at, piece);
  const auto part = [&](std::uint64_t start, std::uint64_t count, std::size_t /*worker*/) {
    copy(at + start, piece.subspan(start, count));
  };
  ThreadPool::Task(pool, piece.size(), part, std::max<std::uint64_t>(shared_copy_bytes_ / 2, page_bytes))
      .wait();
}

std::unique_ptr<Transfer> Transfers::upload(Block& block, std::uint64_t at, std::uint64_t bytes, Fill fill) {
  if (!shares_host_memory_) return std::make_unique<Upload>(*this, block, at, bytes, std::move(fill));
  auto transfer = std::make_unique<InPlace>(queues_, Queue::upload, block, at, bytes);
  transfer->start(uploaders_, std::move(fill));
  return transfer;
}

std::unique_ptr<Transfer> Transfers::download(Block& block, std::uint64_t at, std::uint64_t bytes, Sink sink,
                                              Awaited awaited) {
  // The threads take whatever has two pieces.
  const std::uint64_t most_piece_bytes = awaited == Awaited::late ? bytes - bytes / 2 : UINT64_MAX;
  if (!shares_host_memory_)
    return std::make_unique<Download>(*this, block, at, bytes, std::move(sink), most_piece_bytes);
  auto transfer = std::make_unique<InPlace>(queues_, Queue::download, block, at, bytes);
  transfer->start(downloaders_, std::move(sink), most_piece_bytes);
  return transfer;
}

}  // namespace tilecl::runtime
