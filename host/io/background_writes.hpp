#pragma once

#include <list>

#include "host/engine/engine.hpp"
#include "host/io/writers.hpp"

namespace tilecl::detail {

/// Writes and publishes files while the caller goes on. Each has a copy of its items, and none takes the
/// context's lock. A failure is thrown by a later call. One thread may use it.
class BackgroundWrites {
 public:
  explicit BackgroundWrites(Engine& engine);
  BackgroundWrites(const BackgroundWrites&) = delete;
  BackgroundWrites& operator=(const BackgroundWrites&) = delete;
  /// Lets the files be completed, and ignores their failures.
  ~BackgroundWrites();

  /// Whether start() can write this: one chunk to a .npy, .bin or .png, off a cluster.
  bool takes(const Saved& saved, const std::filesystem::path& path) const;
  /// It first waits for the oldest files, if too many are under way.
  void start(const Saved& saved, std::unique_ptr<runtime::DraftFile> draft);

  /// Waits for the files that are going to replace that target.
  void finish(const std::filesystem::path& target);
  void finish();
  /// Lets go of the files that have ended, without waiting.
  void collect();

 private:
  struct Write;

  void start_download(Write& write, const Array& x, const std::string& prefix);
  void finish_oldest();

  Engine& engine_;
  std::list<Write> writes_;
};

}  // namespace tilecl::detail
