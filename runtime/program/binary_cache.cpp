#include "runtime/program/binary_cache.hpp"

#include <fcntl.h>
#include <xxhash.h>

#include "runtime/base/error.hpp"
#include "runtime/base/file.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

// An entry is this checksum and then the binary: drivers crash on damaged binaries.
std::uint64_t checksum(std::string_view key, const BinaryCache::Binary& binary) {
  return XXH3_64bits_withSeed(binary.data(), binary.size(), XXH3_64bits(key.data(), key.size()));
}

}  // namespace

std::filesystem::path BinaryCache::default_folder() {
  using std::filesystem::path;
  if (path folder = environment("TILECL_CACHE_DIR"); !folder.empty()) return folder;
  if (const path cache = environment("XDG_CACHE_HOME"); !cache.empty()) return cache / "tilecl";
  if (const path home = environment("HOME"); !home.empty()) return home / ".cache/tilecl";
  return {};
}

std::filesystem::path BinaryCache::path_for(std::string_view key) const {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return folder_ / fmt::format("{:016x}{:016x}.bin", hash.high64, hash.low64);
}

BinaryCache::Binary BinaryCache::find(std::string_view key) const {
  if (folder_.empty()) return {};
  try {
    const File file = File::open(path_for(key));
    std::uint64_t expected = 0;
    file.read(0, std::as_writable_bytes(std::span(&expected, 1)));
    Binary binary(file.size() - sizeof expected);
    file.read(sizeof expected, std::as_writable_bytes(std::span(binary)));
    return checksum(key, binary) == expected ? binary : Binary{};
  } catch (const Error&) {
    return {};
  }
}

std::optional<File> BinaryCache::hold(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  const int descriptor = open((folder_ / "locks").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return std::nullopt;
  // Each key has a byte of this empty file. A file system without locks does without.
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(XXH3_64bits(key.data(), key.size()) >> 2);
  range.l_len = 1;
  fcntl(descriptor, F_OFD_SETLKW, &range);
  return File(descriptor, "the cache's locks");
}

void BinaryCache::store(std::string_view key, const Binary& binary) const {
  if (folder_.empty() || binary.empty()) return;
  try {
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    DraftFile entry(path_for(key));
    const std::uint64_t sum = checksum(key, binary);
    entry.file().write(0, std::as_bytes(std::span(&sum, 1)));
    entry.file().write(sizeof sum, std::as_bytes(std::span(binary)));
    entry.publish();
  } catch (const Error&) {
    // The next run compiles again.
  }
}

}  // namespace tilecl::runtime
