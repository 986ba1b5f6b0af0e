#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <tilecl/context.hpp>

namespace cli {

/// Standard error, shared by notices, a job's lines and the progress bar. Any thread may use it.
class Terminal {
 public:
  Terminal() = default;
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(); }

  /// False if standard error is piped.
  static bool can_draw();

  void note(std::string_view text);
  void print(std::string_view line);
  void show(const tilecl::Progress& progress);
  /// Removes the bar for good.
  void close();

 private:
  void erase_bar();

  std::mutex mutex_;
  std::set<std::string> noted_;
  bool has_bar_ = false;
  bool is_closed_ = false;
};

/// While it lives, standard output goes to standard error, so that a kernel's printf stays out of the
/// results.
class DivertedOutput {
 public:
  DivertedOutput();
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput();

 private:
  int saved_;
};

}  // namespace cli
