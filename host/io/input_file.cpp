#include "host/io/input_file.hpp"

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

class FileBytes : public runtime::Store {
 public:
  FileBytes(std::shared_ptr<const InputFile> file, std::uint64_t start)
      : file_(std::move(file)), start_(start) {}

  void read(std::uint64_t at, std::span<std::byte> bytes) const override { file_->read(start_ + at, bytes); }

 private:
  std::shared_ptr<const InputFile> file_;
  std::uint64_t start_;
};

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_same_time(const timespec& a, const timespec& b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : file_(std::make_shared<runtime::File>(runtime::File::open(path))),
      path_(std::filesystem::absolute(path)),
      name_(path),
      status_(file_->status()) {}

std::shared_ptr<const runtime::File> InputFile::open() const {
  auto file = file_ ? file_ : std::make_shared<runtime::File>(runtime::File::open(path_));
  check_unchanged(*file);
  return file;
}

void InputFile::check_unchanged(const runtime::File& file) const {
  const struct stat now = file.status();
  if (!is_same_file(now, status_))
    refuse("{} was changed while it was in use: another file has taken its place in the stack; load it again",
           name_);
  if (now.st_size != status_.st_size || !is_same_time(now.st_mtim, status_.st_mtim) ||
      (!is_same_time(now.st_ctim, status_.st_ctim) && was_rewritten()))
    refuse("{} was changed while it was in use; load it again, and replace files rather than rewriting them",
           name_);
}

/// A writer can set the time of modification back, but not that of the last change. That one also moves with
/// a file's name, links, mode and owner, which leave its content alone.
bool InputFile::was_rewritten() const {
  struct stat now {};
  return stat(path_.c_str(), &now) == 0 && is_same_file(now, status_) && now.st_nlink == status_.st_nlink &&
         now.st_mode == status_.st_mode && now.st_uid == status_.st_uid && now.st_gid == status_.st_gid;
}

void InputFile::read(std::uint64_t at, std::span<std::byte> bytes) const {
  const auto file = file_ ? file_ : open();
  file->read(at, bytes);
  check_unchanged(*file);
}

std::shared_ptr<const runtime::Store> bytes_from(std::shared_ptr<const InputFile> file, std::uint64_t start) {
  return std::make_shared<FileBytes>(std::move(file), start);
}

}  // namespace tilecl::detail
