#include "host/io/input_file.hpp"

#include "host/array/refuse.hpp"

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

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : file_(std::make_shared<runtime::File>(runtime::File::open(path))),
      path_(std::filesystem::absolute(path)),
      name_(path),
      size_(file_->size()),
      modified_(file_->modified()) {}

std::shared_ptr<const runtime::File> InputFile::open() const {
  auto file = file_ ? file_ : std::make_shared<runtime::File>(runtime::File::open(path_));
  check_unchanged(*file);
  return file;
}

void InputFile::check_unchanged(const runtime::File& file) const {
  if (file.modified() != modified_ || file.size() != size_)
    refuse("{} was changed while it was in use; load it again, and replace files rather than rewriting them",
           name_);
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
