#pragma once

#include <deque>
#include <functional>
#include <future>
#include <string>
#include <unordered_map>

#include "runtime/base/counters.hpp"
#include "runtime/device/pacer.hpp"
#include "runtime/device/queues.hpp"
#include "runtime/program/binary_cache.hpp"
#include "runtime/program/bound_kernel.hpp"
#include "runtime/program/kernel.hpp"
#include "runtime/program/program_variables.hpp"
#include "runtime/program/signature.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::runtime {

struct Kernel {
  BoundKernel bound;
  std::string name;
  std::vector<ArgumentType> parameters;  ///< Those after the number of the first group.
  Pace pace{};
  std::string unbuilt_source{};  ///< Programs::complete() empties it, and sets `bound` and `parameters`.

  bool is_complete() const { return unbuilt_source.empty(); }
};

// NOLINTNEXTLINE(bugprone-exception-escape): its members are const, so a move copies.
struct UserProgram {
  const cl::Program handle;
  const Signatures signatures;
  const std::vector<std::string> warnings;
};

/// A device's programs: from memory, else from the disk cache, else compiled.
class Programs {
 public:
  Programs(const Queues& queues, const Description& device, Counters& counters)
      : queues_(queues), device_(device), counters_(counters), cache_(BinaryCache::default_folder()) {}

  /// With several `threads`, a new kernel without users' code is built in the background, and is not
  /// complete.
  Kernel& kernel(const std::string& key, const std::function<KernelSource()>& generate, std::size_t threads);
  void complete(Kernel& kernel);
  /// Waits until no thread is in the driver's compiler.
  void await_builds() const;
  const UserProgram& user_program(const UserSource& source);
  /// Call it before a kernel first runs in a build of its source. Refuses one whose variables are in another.
  void claim_variables(const UserSource& source, const std::string& kernel, const UserProgram& build);
  /// Only through the disk cache. `label` names it in the trace.
  cl::Program built(const std::string& source, const std::string& options, std::string_view label);
  /// The check runs only if the disk cache has no verdict under that name.
  bool verdict(const std::string& name, const std::function<bool()>& check);

 private:
  /// The kernels of one source that have run, and in which builds.
  struct Claims {
    std::set<std::pair<std::string, const UserProgram*>> kernels;
    std::optional<ProgramVariables> variables;  ///< Found once there are two builds.
  };

  struct Built {
    cl::Program program;
    bool is_from_source;
  };

  std::string kernel_options() const;
  /// It counts and traces nothing, so any thread may call it.
  Built load_or_compile(const std::string& source, const std::string& options) const;
  /// Counts a build, and the time that the caller spends on it.
  Built counted(std::string_view label, const std::function<Built()>& build);
  std::string cache_key(const std::string& source, const std::string& options) const;
  /// Null if the cache has none.
  cl::Program load(const std::string& key, const std::string& options) const;
  cl::Program compile(const std::string& source, const std::string& options) const;
  /// With the text of its signatures.
  std::pair<cl::Program, std::string> compile_described(const UserSource& source);
  void store(const std::string& key, const cl::Program& program) const;

  const Queues& queues_;
  const Description& device_;
  Counters& counters_;
  BinaryCache cache_;
  std::unordered_map<std::string, Kernel> kernels_;
  std::unordered_map<std::string, UserProgram> user_programs_;
  std::unordered_map<const UserProgram*, Claims> claims_;        ///< By the source's plain build.
  std::deque<std::pair<Kernel*, std::future<Built>>> building_;  ///< The oldest first.
};

}  // namespace tilecl::runtime
