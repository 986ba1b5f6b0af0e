#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "runtime/base/file.hpp"

namespace tilecl::runtime {

/// Compiled programs on disk. It is only ever a shortcut: a damaged entry is a miss, a folder that cannot be
/// written stores nothing, and processes may share it.
class BinaryCache {
 public:
  using Binary = std::vector<unsigned char>;

  /// An empty path turns the cache off.
  explicit BinaryCache(std::filesystem::path folder) : folder_(std::move(folder)) {}
  static std::filesystem::path default_folder();

  /// `key` holds everything that the binary depends on. A miss gives an empty binary.
  Binary find(std::string_view key) const;
  void store(std::string_view key, const Binary& binary) const;
  /// Waits until no other process or thread holds the key, and holds it while the result lives.
  [[nodiscard]] std::optional<File> hold(std::string_view key) const;

 private:
  std::filesystem::path path_for(std::string_view key) const;

  std::filesystem::path folder_;
};

}  // namespace tilecl::runtime
