#pragma once

#include <optional>
#include <set>

#include "host/job/run/json.hpp"
#include "runtime/base/file.hpp"

namespace tilecl::detail {

/// The name of a checkpoint's file of items.
std::string array_file_name(std::uint64_t number);

/// The folder of a run's checkpoints, which it locks while it lives. Its manifest names the files that count,
/// and is replaced in one step. It touches no file but those with a checkpoint's own names.
class CheckpointFolder {
 public:
  /// Makes the folder if it is missing.
  explicit CheckpointFolder(std::filesystem::path path);

  /// The state in the manifest, if there is one. It refuses one that is damaged, or of a later version.
  std::optional<Json> read() const;
  /// Makes this the state that outlasts a crash. Its files have to be on the disk.
  void commit(const Json& state) const;
  /// Removes a manifest that was not committed, and all the files of items but these.
  void remove_all_but(const std::set<std::uint64_t>& numbers) const;
  /// Removes the checkpoint and the lock.
  void clear() const;

 private:
  std::filesystem::path path_;
  std::optional<runtime::File> lock_;
};

}  // namespace tilecl::detail
