#include "runtime/base/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "runtime/base/error.hpp"

namespace tilecl::runtime {
namespace {

[[noreturn]] void refuse(const char* action, const std::string& name, int cause = errno) {
  const bool machine = cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO ||
                       cause == ENOMEM || cause == EMFILE || cause == ENFILE;
  fail(machine ? Blame::machine : Blame::request, "cannot {} {}: {}", action, name,
       std::generic_category().message(cause));
}

struct stat status_of(const File& file) {
  struct stat status {};
  if (fstat(file.descriptor(), &status) != 0) refuse("read", file.name());
  return status;
}

}  // namespace

File File::open(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) refuse("read", path);
  File file(descriptor, path);
  if (!S_ISREG(status_of(file).st_mode)) {
    fail(Blame::request, "cannot read {}: it is a folder, pipe or device, not a regular file", path.string());
  }
  return file;
}

File File::open_to_write(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor < 0) refuse("write", path);
  return {descriptor, path};
}

File File::temporary(const std::filesystem::path& folder, std::string name) {
  std::string path = folder / ".tilecl-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) refuse("create", name);
  unlink(path.c_str());
  return {descriptor, std::move(name)};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t File::size() const { return status_of(*this).st_size; }

struct stat File::status() const {
  return status_of(*this);
}

void File::read(std::uint64_t at, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(pread(descriptor_, bytes.data(), bytes.size(), at));
    if (count < 0) refuse("read", name_);
    if (count == 0) fail(Blame::request, "{} is truncated: it ends before byte {}", name_, at + bytes.size());
    at += count;
    bytes = bytes.subspan(count);
  }
}

void File::write(std::uint64_t at, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), at));
    if (count < 0) refuse("write", name_);
    at += count;
    bytes = bytes.subspan(count);
  }
}

std::string File::text() const {
  std::string content(size(), '\0');
  read(0, std::as_writable_bytes(std::span(content)));
  return content;
}

void File::sync() const {
  // Some file systems cannot do it for a folder.
  if (fsync(descriptor_) != 0 && errno != EINVAL) refuse("write", name_);
}

bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void sync_path(const std::filesystem::path& path) {
  const File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path);
  if (file.descriptor() >= 0) file.sync();
}

void make_folders(const std::filesystem::path& folder) {
  std::error_code cause;
  if (!folder.empty()) std::filesystem::create_directories(folder, cause);
  if (cause) refuse("make the folder", folder, cause.value());
}

void rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) refuse("write", to);
}

DraftFile::DraftFile(const std::filesystem::path& path) : file_(create(path)) {}

File DraftFile::create(const std::filesystem::path& path) {
  // Replacing a link's target keeps the link.
  std::error_code cause;
  target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path), cause);
  if (cause) refuse("write", path, cause.value());
  if (const auto absent = std::filesystem::read_symlink(target_, cause); !cause)
    target_ = target_.parent_path() / absent;
  struct stat existing {};
  const bool replaces = stat(target_.c_str(), &existing) == 0;
  if (replaces && !S_ISREG(existing.st_mode)) {
    fail(Blame::request, "cannot write {}: it is a folder, pipe or device, not a regular file",
         path.string());
  }
  if (replaces && access(target_.c_str(), W_OK) != 0) refuse("write", path);

  std::random_device random;
  hidden_ = target_.parent_path() / fmt::format(".tilecl-{:08x}{:08x}", random(), random());
  // A file without a name vanishes even if the process is killed. Network file systems have none.
  int descriptor = ::open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EOPNOTSUPP) {
    descriptor = ::open(hidden_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    named_ = descriptor >= 0;
  }
  if (descriptor < 0) refuse("write", path);
  if (replaces) fchmod(descriptor, existing.st_mode);
  return {descriptor, path};
}

DraftFile::~DraftFile() {
  if (named_) unlink(hidden_.c_str());
}

void DraftFile::seal() {
  if (named_) {
    // A network file system reports a full disk only now.
    if (fdatasync(file_.descriptor()) != 0) refuse("write", file_.name());
    return;
  }
  const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
  if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    refuse("write", file_.name());
  }
  named_ = true;
}

void DraftFile::join(const std::filesystem::path& hidden) {
  const File shared(::open(hidden.c_str(), O_WRONLY | O_CLOEXEC), file_.name());
  if (shared.descriptor() < 0 || dup3(shared.descriptor(), file_.descriptor(), O_CLOEXEC) < 0)
    refuse("write", file_.name() + " beside the other ranks");
  if (named_) unlink(hidden_.c_str());
  hidden_ = hidden;
  named_ = true;
}

void DraftFile::publish() {
  if (!named_) seal();
  if (rename(hidden_.c_str(), target_.c_str()) != 0) refuse("write", file_.name());
  named_ = false;
}

}  // namespace tilecl::runtime
