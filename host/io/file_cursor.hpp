#pragma once

#include <exception>
#include <memory>

#include "host/io/input_file.hpp"

namespace tilecl::detail {

/// A position in a file, for a C library that reads or writes through callbacks. An error cannot be thrown
/// through such a library, so it is kept for rethrow().
class FileCursor {
 public:
  explicit FileCursor(const InputFile& input)
      : opened_(input.open()), file_(*opened_), size_(static_cast<std::int64_t>(input.size())) {}
  /// The file is empty.
  explicit FileCursor(const runtime::File& output) : file_(output) {}

  const std::string& name() const { return file_.name(); }
  std::int64_t size() const { return size_; }
  std::int64_t position() const { return at_; }

  // These give what POSIX's functions do.
  std::int64_t seek(std::int64_t offset, int whence) noexcept;
  std::int64_t read(void* bytes, std::int64_t count) noexcept;
  std::int64_t write(const void* bytes, std::int64_t count) noexcept;

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::shared_ptr<const runtime::File> opened_;
  const runtime::File& file_;
  std::int64_t size_ = 0;
  std::int64_t at_ = 0;
  std::exception_ptr error_;
};

}  // namespace tilecl::detail
