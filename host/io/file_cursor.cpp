#include "host/io/file_cursor.hpp"

#include <algorithm>
#include <cstdio>

namespace tilecl::detail {

std::int64_t FileCursor::seek(std::int64_t offset, int whence) noexcept {
  const std::int64_t base = whence == SEEK_CUR ? at_ : whence == SEEK_END ? size_ : 0;
  if (offset < -base || offset > INT64_MAX - base) return -1;
  return at_ = base + offset;
}

std::int64_t FileCursor::read(void* bytes, std::int64_t count) noexcept {
  count = std::min(count, size_ - at_);
  if (count <= 0) return 0;
  try {
    file_.read(at_, {static_cast<std::byte*>(bytes), static_cast<std::size_t>(count)});
  } catch (...) {
    error_ = std::current_exception();
    return -1;
  }
  at_ += count;
  return count;
}

std::int64_t FileCursor::write(const void* bytes, std::int64_t count) noexcept {
  try {
    file_.write(at_, {static_cast<const std::byte*>(bytes), static_cast<std::size_t>(count)});
  } catch (...) {
    error_ = std::current_exception();
    return -1;
  }
  at_ += count;
  size_ = std::max(size_, at_);
  return count;
}

}  // namespace tilecl::detail
