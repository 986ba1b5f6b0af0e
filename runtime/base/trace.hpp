#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

namespace tilecl::runtime {

/// A timeline of what the host and the queues did. Any thread may add to it.
class Trace {
 public:
  /// One line of the picture, such as a device's queue.
  struct Track {
    std::string owner;
    std::string name;
    auto operator<=>(const Track&) const = default;
  };

  /// Adds its own lifetime to the trace, if there is one.
  class Span {
   public:
    Span(Trace* trace, Track track, std::string_view name, std::uint64_t bytes = 0);
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span();

   private:
    Trace* trace_;
    Track track_;
    std::string name_;
    std::uint64_t bytes_;
    std::int64_t start_ = 0;
  };

  Trace() = default;
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Adds a command that has just been enqueued on a queue with profiling. `event` is its cl_event. If
  /// `since` is one too, the command starts where that ends.
  void add_command(const Track& track, std::string name, std::uint64_t bytes, void* event, void* since);

  /// In Chrome's trace format. Commands that have not completed are left out.
  std::string json();
  /// The seconds of each completed command on the compute queues, by its name.
  std::map<std::string, std::vector<double>> compute_seconds();

 private:
  struct Record {
    const Track* track;
    std::string name;
    std::uint64_t bytes = 0;
    std::int64_t start = 0;  ///< Nanoseconds, on the clock of the track's owner.
    std::int64_t end = 0;
    void* event = nullptr;
    void* since = nullptr;

    void release_events() const;
  };

  std::int64_t now() const {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now() - origin_).count();
  }
  const Track* known(const Track& track);
  void keep(Record record);
  void collect_completed(bool from_front_only);

  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::map<Track, int> tracks_;
  std::map<std::string, std::vector<std::int64_t>> clock_gaps_;  ///< From each device's clock to the host's.
  std::deque<Record> running_;
  std::vector<Record> records_;
  std::uint64_t dropped_ = 0;
};

}  // namespace tilecl::runtime
