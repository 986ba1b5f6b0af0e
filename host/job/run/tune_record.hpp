#pragma once

#include "host/job/run/tune_space.hpp"

namespace tilecl::detail {

/// The file that keeps the best set of a step, for its text, its source and the context's strongest device.
class TuneRecord {
 public:
  TuneRecord(const KernelStep& step, Engine& engine);

  /// Empty if there is none. A file that cannot be used gets a notice.
  TuneSpace::Defines read() const;
  void write(const TuneSpace::Defines& defines, double seconds) const;

 private:
  const KernelStep& step_;
  Engine& engine_;
  std::filesystem::path path_;  ///< It is empty if there is no cache folder.
};

}  // namespace tilecl::detail
