#pragma once

#include <map>
#include <tilecl/job.hpp>

#include "host/engine/engine.hpp"
#include "host/job/run/json.hpp"
#include "host/job/run/plan.hpp"

namespace tilecl::detail {

/// All that a run's results depend on, as a digest for each part: its steps, kernel sources, params and
/// inputs.
class JobIdentity {
 public:
  /// It reads all the inputs, and stores the arrays that are given. In a cluster, only the first rank's is
  /// complete.
  JobIdentity(const JobPlan& plan, const Values& given, Engine& engine);

  Json record() const;
  /// Refuses the record of another job, and names what differs. What an #include of tilecl's gives may change
  /// with a release, so includes count only within one.
  void check(const Json& earlier, bool is_same_release) const;

 private:
  using Digests = std::map<std::string, std::string>;

  void add_input_file(const JobPlan::Input& input, const runtime::Monitor& monitor);
  void add_program(const ProgramEntry& program, const std::string& user, const runtime::Monitor& monitor);

  Digests parts_;
  Digests includes_;
};

}  // namespace tilecl::detail
