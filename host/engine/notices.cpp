#include "host/engine/notices.hpp"

#include <utility>

namespace tilecl::detail {

void Notices::add(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (listener_) waiting_.push_back(text);
}

void Notices::add_once(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (listener_ && seen_.insert(text).second) waiting_.push_back(text);
}

std::vector<std::string> Notices::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(waiting_, {});
}

void Notices::deliver(const std::vector<std::string>& texts) const noexcept {
  for (const std::string& text : texts) {
    try {
      listener_(text);
    } catch (...) {
      // The work is done or already failing; a listener cannot change that.
    }
  }
}

}  // namespace tilecl::detail
