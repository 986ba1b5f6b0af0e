#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace tilecl::detail {

/// The notices that wait for a context's callback. Any thread may use it.
class Notices {
 public:
  using Listener = std::function<void(std::string_view)>;

  explicit Notices(Listener listener = {}) : listener_(std::move(listener)) {}

  void add(const std::string& text);
  /// Adds the text unless this function has had it before.
  void add_once(const std::string& text);
  /// Removes and returns what has been added so far.
  std::vector<std::string> take();
  /// Calls the listener with each text. The caller must not hold the context's lock.
  void deliver(const std::vector<std::string>& texts) const noexcept;

 private:
  Listener listener_;
  std::mutex mutex_;
  std::set<std::string> seen_;
  std::vector<std::string> waiting_;
};

}  // namespace tilecl::detail
