#include "runtime/base/disk_space.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::runtime {

void check_disk_space(const File& file, std::uint64_t bytes, std::string_view subject) {
  struct statvfs disk {};
  struct stat status {};
  // Some file systems report no size.
  if (fstatvfs(file.descriptor(), &disk) != 0 || disk.f_blocks == 0 || fstat(file.descriptor(), &status) != 0)
    return;
  // A file system keeps some blocks for root.
  const std::uint64_t free_blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
  const std::uint64_t room = free_blocks * disk.f_frsize + status.st_blocks * S_BLKSIZE;
  if (bytes <= room) return;
  const bool would_fit = bytes <= disk.f_blocks * disk.f_frsize;
  fail(would_fit ? Blame::machine : Blame::request,
       "{} needs at least {} of disk space, which passes the limit of {} that is free for {}; {}", subject,
       size_text(bytes), size_text(room), file.name(),
       would_fit ? "make room there" : "reduce or slice it first, or use a larger disk");
}

}  // namespace tilecl::runtime
