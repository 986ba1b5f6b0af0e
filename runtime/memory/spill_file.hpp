#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/base/file.hpp"
#include "runtime/memory/store.hpp"

namespace tilecl::runtime {

/// Holds what host memory has no room for. It has no name, so it vanishes however the process ends.
class SpillFile : public std::enable_shared_from_this<SpillFile> {
 public:
  /// In $TILECL_SPILL_DIR, else $TMPDIR, else /var/tmp: /tmp is often memory itself.
  SpillFile();

  std::shared_ptr<WritableStore> allocate(std::uint64_t bytes);
  const File& file() const { return file_; }

 private:
  class Extent;

  File file_;
  std::mutex mutex_;
  std::uint64_t end_ = 0;
  std::multimap<std::uint64_t, std::uint64_t> free_;  ///< From size to start.
};

}  // namespace tilecl::runtime
