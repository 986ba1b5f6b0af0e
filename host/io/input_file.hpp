#pragma once

#include <filesystem>
#include <memory>

#include "runtime/base/file.hpp"
#include "runtime/memory/store.hpp"

namespace tilecl::detail {

/// An input that is read on demand, and refuses to be once it has changed.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return status_.st_size; }

  /// From now on each read opens it again, so that a stack may have more files than a process can hold open.
  void close() { file_.reset(); }

  std::shared_ptr<const runtime::File> open() const;
  void read(std::uint64_t at, std::span<std::byte> bytes) const;

 private:
  void check_unchanged(const runtime::File& file) const;
  bool was_rewritten() const;

  std::shared_ptr<const runtime::File> file_;
  std::filesystem::path path_;
  std::string name_;
  struct stat status_;
};

/// The file's bytes from `start` on.
std::shared_ptr<const runtime::Store> bytes_from(std::shared_ptr<const InputFile> file, std::uint64_t start);

}  // namespace tilecl::detail
