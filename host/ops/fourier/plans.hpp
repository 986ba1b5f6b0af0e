#pragma once

#include "host/engine/engine.hpp"
#include "host/ops/fourier/plan.hpp"

namespace tilecl::detail {

/// A device's recent plans, each from the first library that takes its shape and passes the check.
class FftPlans : public runtime::Attachment {
 public:
  explicit FftPlans(runtime::Device& device) : device_(device) {}

  /// Null if there is none. Checking a new plan takes room, so lease nothing before; pin the device.
  std::shared_ptr<FftPlan> find(const std::shared_ptr<Engine>& engine, const FftShape& shape);
  /// The same, but having none is an error that gives each library's reason.
  std::shared_ptr<FftPlan> get(const std::shared_ptr<Engine>& engine, const FftShape& shape);

 private:
  struct Entry {
    FftShape shape;
    std::shared_ptr<FftPlan> plan{};
    std::string faults{};
  };

  Entry entry_for(const std::shared_ptr<Engine>& engine, const FftShape& shape);
  Entry planned(const std::shared_ptr<Engine>& engine, const FftShape& shape) const;
  void drop_oldest();

  runtime::Device& device_;
  std::list<Entry> recent_;  ///< The last that was used comes first.
};

}  // namespace tilecl::detail
