#include "runtime/base/thread_pool.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/arithmetic.hpp"

namespace tilecl::runtime {

ThreadPool::ThreadPool(std::size_t size, std::uint64_t piece_bytes, const Monitor& monitor)
    : size_(std::min<std::size_t>(size, std::max(std::thread::hardware_concurrency(), 1U))),
      piece_bytes_(piece_bytes),
      monitor_(monitor) {}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool ThreadPool::is_idle() {
  const std::scoped_lock lock(mutex_);
  return tasks_.empty();
}

void ThreadPool::stop(Task& task) {
  task.next_ = task.bytes_;
  std::erase(tasks_, &task);
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_work_.wait(lock, [&] { return dismissed_ || !tasks_.empty(); });
    if (dismissed_) return;
    Task& task = *tasks_.front();
    const std::uint64_t at = task.next_;
    task.next_ += task.piece_bytes_;
    if (task.next_ >= task.bytes_) stop(task);
    ++task.running_;
    const std::size_t worker = std::countr_one(busy_workers_);
    busy_workers_ |= std::uint64_t{1} << worker;
    lock.unlock();
    try {
      task.run(at, worker);
      lock.lock();
    } catch (...) {
      lock.lock();
      if (!task.failure_) task.failure_ = std::current_exception();
      stop(task);
    }
    busy_workers_ &= ~(std::uint64_t{1} << worker);
    if (--task.running_ == 0 && task.next_ == task.bytes_) task_ended_.notify_all();
  }
}

ThreadPool::Task::Task(ThreadPool& pool, std::uint64_t bytes, Piece piece, std::uint64_t most_piece_bytes)
    : pool_(pool),
      bytes_(bytes),
      piece_bytes_(std::min(pool.piece_bytes_, most_piece_bytes)),
      piece_(std::move(piece)) {
  if (bytes <= piece_bytes_) {
    next_ = bytes;
    if (bytes > 0) run(0, pool.size_);
    return;
  }
  const std::scoped_lock lock(pool.mutex_);
  while (pool.threads_.size() < pool.size_) pool.threads_.emplace_back(&ThreadPool::work, &pool);
  pool.tasks_.push_back(this);
  // Each thread that is woken costs the caller time.
  const std::uint64_t pieces = divide_up(bytes, piece_bytes_);
  if (pieces >= pool.size_) {
    pool.has_work_.notify_all();
  } else {
    for (std::uint64_t woken = 0; woken < pieces; ++woken) pool.has_work_.notify_one();
  }
}

ThreadPool::Task::~Task() {
  std::unique_lock lock(pool_.mutex_);
  pool_.stop(*this);
  pool_.task_ended_.wait(lock, [&] { return running_ == 0; });
}

void ThreadPool::Task::run(std::uint64_t at, std::size_t worker) const {
  pool_.monitor_.check();
  piece_(at, std::min(piece_bytes_, bytes_ - at), worker);
}

void ThreadPool::Task::wait() {
  constexpr std::chrono::milliseconds between_checks(100);
  const auto has_ended = [&] { return running_ == 0 && next_ == bytes_; };
  std::unique_lock lock(pool_.mutex_);
  // The monitor's function may answer this thread alone.
  while (pool_.monitor_.should_stop && !pool_.task_ended_.wait_for(lock, between_checks, has_ended)) {
    lock.unlock();
    const bool stops = pool_.monitor_.should_stop();
    lock.lock();
    if (!stops || next_ == bytes_) continue;
    failure_ = std::make_exception_ptr(Error(Blame::cancel, "cancelled"));
    pool_.stop(*this);
  }
  pool_.task_ended_.wait(lock, has_ended);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace tilecl::runtime
