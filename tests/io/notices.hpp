#pragma once

#include <utility>

#include "tests/support/support.hpp"

namespace support {

/// A context that collects its notices.
class Listener {
 public:
  explicit Listener(const std::string& limits = {})
      : context_(
            {.limits = limits, .on_notice = [this](std::string_view text) { heard_.emplace_back(text); }}) {
    // What a machine has to say about its devices and their precision is no file's doing.
    const Folder folder;
    load(context_, folder.write("first.csv", "1\n"));
    heard_.clear();
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  const tilecl::Context& context() const { return context_; }

  /// Checks that one notice has come since the last check, with all the words; or none, if there are no
  /// words.
  void check(const std::vector<std::string>& words) {
    const std::vector<std::string> heard = std::exchange(heard_, {});
    std::string all;
    for (const std::string& text : heard) all += text + '\n';
    CAPTURE(all);
    CHECK(heard.size() == (words.empty() ? 0 : 1));
    for (const std::string& word : words) CHECK_MESSAGE(all.find(word) != std::string::npos, word);
  }

 private:
  std::vector<std::string> heard_;
  tilecl::Context context_;
};

}  // namespace support
