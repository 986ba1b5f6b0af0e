#pragma once

#include <optional>
#include <string>
#include <tilecl/cluster.hpp>
#include <tilecl/job.hpp>
#include <tilecl/tune.hpp>
#include <vector>

namespace cli {

/// The command line, parsed.
struct Request {
  std::string device;
  std::vector<std::string> limits;
  bool json = false;
  std::string trace;
  bool profile = false;
  bool explain = false;
  bool guard = false;
  std::string checkpoint;
  double checkpoint_every = tilecl::RunOptions{}.checkpoint_every;
  std::optional<tilecl::Cluster> cluster;  ///< With --mpi.

  /// Only the first rank prints.
  bool speaks() const { return !cluster || cluster->rank() == 0; }

  std::string job;
  std::vector<std::string> params;  ///< name=value, as are the next two.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  std::string expression;
  std::vector<std::string> bindings;  ///< name=path or name=number
  std::string output;
  std::string function;

  std::string tuning;
  double seconds = tilecl::TuneOptions{}.seconds;
  double tolerance = tilecl::KernelTuneOptions{}.tolerance;
};

// Each returns what goes to standard output.
std::string run(const Request& request);
std::string check(const Request& request);
std::string eval(const Request& request);
std::string devices(const Request& request);
std::string tune(const Request& request);
std::string list_functions();
std::string describe_function(const std::string& name);

/// Prints as it goes. Returns whether all is well.
bool doctor(const Request& request);

}  // namespace cli
