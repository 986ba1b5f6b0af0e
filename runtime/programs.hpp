#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "runtime/binary_cache.hpp"
#include "runtime/counters.hpp"
#include "runtime/kernel.hpp"
#include "runtime/pacer.hpp"
#include "runtime/queues.hpp"

namespace tilecl::runtime {

struct Kernel {
  cl::Kernel handle;
  std::string name;
  Pace pace{};
};

/// A device's kernels: from memory, else from the disk cache, else compiled.
class Programs {
 public:
  Programs(const Queues& queues, const Description& device, Counters& counters)
      : queues_(queues), device_(device), counters_(counters), cache_(BinaryCache::default_folder()) {}

  Kernel& kernel(const std::string& key, const std::function<KernelSource()>& generate);

 private:
  cl::Program build(const std::string& source, const std::string& options);
  cl::Program compile(const std::string& source, const std::string& options);

  const Queues& queues_;
  const Description& device_;
  Counters& counters_;
  BinaryCache cache_;
  std::unordered_map<std::string, Kernel> kernels_;
};

}  // namespace tilecl::runtime
