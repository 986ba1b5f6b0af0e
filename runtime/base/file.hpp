#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace tilecl::runtime {

/// An open file that any thread may read or write at an offset. Errors name it and the cause.
class File {
 public:
  static File open(const std::filesystem::path& path);
  /// Makes it if it is missing, and keeps what it holds. A link is refused.
  static File open_to_write(const std::filesystem::path& path);
  /// A new file in the folder that has no name there; errors call it `name`.
  static File temporary(const std::filesystem::path& folder, std::string name);

  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  std::uint64_t size() const;
  struct stat status() const;

  void read(std::uint64_t at, std::span<std::byte> bytes) const;
  void write(std::uint64_t at, std::span<const std::byte> bytes) const;
  std::string text() const;
  /// Waits until its content would outlast a crash of the machine.
  void sync() const;
  /// Locks it until it is closed. False if another holds the lock; true on a file system that has none.
  bool try_lock() const;

 private:
  int descriptor_;
  std::string name_;
};

/// As File::sync(), for a file or for the names in a folder. One that is missing or unreadable is passed
/// over.
void sync_path(const std::filesystem::path& path);
/// Makes the folder and those above it, as far as they are missing.
void make_folders(const std::filesystem::path& folder);
/// Gives the file the other name in one step, in place of whatever has that.
void rename_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// A file that appears under its name whole, or not at all.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& path);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  const File& file() const { return file_; }
  /// The absolute path that it will have, with links resolved.
  const std::filesystem::path& target() const { return target_; }
  /// Does all that can still fail for lack of space, so that several drafts can be published together.
  void seal();
  /// Its path once it is sealed.
  const std::filesystem::path& hidden() const { return hidden_; }
  /// From now on it is another process's sealed draft. Either removes that if it is not published.
  void join(const std::filesystem::path& hidden);
  /// Replaces whatever has the name.
  void publish();

 private:
  File create(const std::filesystem::path& path);

  std::filesystem::path target_;
  std::filesystem::path hidden_;
  bool named_ = false;
  File file_;
};

}  // namespace tilecl::runtime
