#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/base/monitor.hpp"

namespace tilecl::runtime {

/// Threads that work through ranges of bytes a piece at a time, in the order in which the ranges came.
/// They start when first needed. One thread at a time may give them work.
class ThreadPool {
 public:
  /// `worker` is at most size(), and no two pieces that run at once have the same one. A piece gets the
  /// lowest that is free, so short ranges need only the first few of whatever the workers own.
  using Piece = std::function<void(std::uint64_t at, std::uint64_t bytes, std::size_t worker)>;

  /// Work in progress. Destroying it drops the pieces that have not started, and waits for the others.
  class Task {
   public:
    /// A single piece is done at once, by the caller.
    Task(ThreadPool& pool, std::uint64_t bytes, Piece piece, std::uint64_t most_piece_bytes = UINT64_MAX);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    /// Rethrows the first failure, after which no piece was started.
    void wait();

   private:
    friend ThreadPool;
    void run(std::uint64_t at, std::size_t worker) const;

    ThreadPool& pool_;
    std::uint64_t bytes_;
    std::uint64_t piece_bytes_;
    Piece piece_;
    std::uint64_t next_ = 0;
    int running_ = 0;
    std::exception_ptr failure_;
  };

  ThreadPool(std::size_t size, std::uint64_t piece_bytes, const Monitor& monitor);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t size() const { return size_; }
  std::uint64_t piece_bytes() const { return piece_bytes_; }
  /// Whether no piece waits for a thread.
  bool is_idle();

 private:
  void work();
  void stop(Task& task);

  std::size_t size_;                ///< At most 64.
  std::uint64_t busy_workers_ = 0;  ///< A bit for each.
  std::uint64_t piece_bytes_;
  const Monitor& monitor_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable task_ended_;
  std::deque<Task*> tasks_;
  bool dismissed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tilecl::runtime
