#pragma once

#include <chrono>
#include <tilecl/job.hpp>

#include "host/job/run/checkpoint/folder.hpp"
#include "host/job/run/checkpoint/job_identity.hpp"
#include "host/job/run/checkpoint/kept_storages.hpp"
#include "host/job/run/position.hpp"
#include "host/job/run/tuned_steps.hpp"

namespace tilecl::detail {

/// The checkpoints of one run. Writing one changes nothing that a plan depends on, and resuming brings all of
/// that back, so the run's bits do not depend on either. In a cluster, all ranks make the same calls.
class Checkpoints {
 public:
  using Files = std::set<std::filesystem::path>;

  /// Locks the folder, and refuses a checkpoint there that is of another job.
  Checkpoints(const JobPlan& plan, const Context& context, const Values& given, const RunOptions& options);

  /// Call it once the params and inputs are defined. If there is a checkpoint, it replaces the names, the
  /// count of random streams and the tuned sets, and returns where to go on.
  Position resume(Interpreter& interpreter, TunedSteps::Sets& sets);

  /// The same on all ranks. It stays true until write().
  bool is_due();
  /// It counts only once the files that the job has `saved` would outlast a crash too. If the run is to be
  /// suspended, it then throws.
  void write(const Position& position, Interpreter& interpreter, const TunedSteps::Sets& sets,
             const Files& saved);
  /// For a job that is complete, and has published these files.
  void remove(const Files& saved);

 private:
  using Clock = std::chrono::steady_clock;

  template <class Work>
  decltype(auto) naming_folder(Work work) const;
  void open();
  Position restore(const Json& state, Interpreter& interpreter, TunedSteps::Sets& sets);
  Json state_record(const Position& position, Interpreter& interpreter, const TunedSteps::Sets& sets);

  const JobPlan& plan_;
  std::shared_ptr<Engine> engine_;
  const Values& given_;
  const RunOptions& options_;
  std::optional<CheckpointFolder> folder_;  ///< Only the first rank has it.
  std::optional<JobIdentity> identity_;
  KeptStorages storages_;
  Json earlier_;                           ///< The state that it has found, until it resumes.
  std::set<std::uint64_t> files_to_keep_;  ///< Those of the last checkpoint, and those in use.
  std::set<std::uint64_t>
      files_in_use_;  ///< Those that other hosts may still read, which they cannot once removed.
  Clock::time_point last_written_ = Clock::now();
  bool is_suspending_ = false;
};

}  // namespace tilecl::detail
