#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <utility>

namespace cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

int columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string time_left(const tilecl::Progress& progress) {
  if (progress.fraction <= 0) return "";
  const long long seconds =
      std::llround(std::ceil(progress.seconds * (1 - progress.fraction) / progress.fraction));
  if (seconds < 3600) return fmt::format(" {}:{:02} left", seconds / 60, seconds % 60);
  return fmt::format(" {}:{:02}:{:02} left", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

DivertedOutput::DivertedOutput() : saved_(dup(STDOUT_FILENO)) {
  if (saved_ >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
}

DivertedOutput::~DivertedOutput() {
  if (saved_ < 0) return;
  std::fflush(stdout);
  dup2(saved_, STDOUT_FILENO);
  ::close(saved_);
}

bool Terminal::can_draw() { return isatty(STDERR_FILENO) != 0; }

void Terminal::erase_bar() {
  if (std::exchange(has_bar_, false)) std::cerr << erase_line;
}

void Terminal::note(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  // A loop may give the same notice in every pass.
  if (!noted_.emplace(text).second) return;
  erase_bar();
  std::cerr << "tilecl: note: " << text << '\n';
}

void Terminal::print(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  std::cerr << fmt::format("{}\n", line);
}

void Terminal::show(const tilecl::Progress& progress) {
  constexpr int width = 24;
  const std::scoped_lock lock(mutex_);
  if (progress.ended || is_closed_) return erase_bar();
  std::string line = fmt::format("[{:<{}}] {:3.0f}%{}  {}",
                                 std::string(static_cast<std::size_t>(progress.fraction * width), '#'), width,
                                 std::floor(100 * progress.fraction), time_left(progress), progress.task);
  std::ranges::replace(line, '\n', ' ');
  // A line that wrapped could not be drawn over.
  std::cerr << fmt::format("{}{:.{}}", erase_line, line, columns() - 1);
  has_bar_ = true;
}

void Terminal::close() {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  is_closed_ = true;
}

}  // namespace cli
