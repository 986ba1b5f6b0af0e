#pragma once

#include <filesystem>
#include <set>

#include "host/job/run/checkpoint/graph_writer.hpp"

namespace tilecl::detail {

/// Knows where a run's storages are kept for its checkpoints: in a file of the folder, or in one of the job's
/// inputs. It freezes each, so that one which is still there has not changed. Use it under the engine's lock,
/// on all ranks.
class KeptStorages {
 public:
  KeptStorages(std::shared_ptr<Engine> engine, std::filesystem::path folder)
      : engine_(std::move(engine)), folder_(std::move(folder)) {}

  /// For a value that every run of the job gets anew, and that is therefore never written.
  void add_input(const std::string& name, const Value& value);

  /// Writes those that are not kept yet, and describes all. Only the first rank's record is complete.
  Json write(const std::vector<UsedStorage>& storages);
  /// The storages of such a record. Their items are read when they are needed.
  std::vector<std::shared_ptr<Storage>> read(const Json& record);

  /// The numbers of the files that the record names.
  static std::set<std::uint64_t> files_in(const Json& record);

 private:
  struct Kept {
    Json place;
    std::int64_t items = 0;
  };

  void remember(const std::shared_ptr<Storage>& storage, Kept kept);
  Json write_file(const UsedStorage& used);
  std::shared_ptr<Storage> read_file(const Json& place, DType dtype, std::int64_t size);
  std::shared_ptr<Storage> input_storage(const Json& place, DType dtype, std::int64_t size) const;

  std::shared_ptr<Engine> engine_;
  std::filesystem::path folder_;
  std::uint64_t next_file_ = 0;
  std::map<std::string, std::vector<std::weak_ptr<Storage>>> inputs_;
  std::map<std::weak_ptr<Storage>, Kept, std::owner_less<>> kept_;
};

}  // namespace tilecl::detail
