#pragma once

#include <tilecl/job.hpp>

namespace tilecl::detail {

/// A named tuning value, and the settings that are worth a trial, in rising order.
struct Knob {
  std::string name;
  std::vector<std::int64_t> settings;
};

/// Expressions with known answers. They may use `side`, and `n`, its square.
struct Workload {
  struct Problem {
    std::string work;
    std::string answer;  ///< Element-wise work or a sum, which it has to equal.
    double tolerance = 0;
    bool by_bits = false;  ///< The host compares them, since a device may take denormals for 0.
  };

  std::string family;
  std::vector<std::pair<std::string, std::string>> inputs;  ///< Names and their expressions.
  std::vector<Problem> problems;
  std::vector<Knob> knobs{};
  std::string tuning{};  ///< That makes it take the path on which its knobs act.
  std::string limits{};  ///< The same.
};

std::vector<Workload> workloads(bool has_fp64);

/// A workload with its inputs on a context.
class Trial {
 public:
  Trial(const Context& context, const Workload& workload, std::int64_t side);

  /// Throws if an answer is wrong.
  void check() const;
  /// The geometric mean of its problems' times, so that each counts alike.
  double seconds() const;

 private:
  Array result_of(const std::string& expression) const;

  Context context_;
  const Workload& workload_;
  Values names_;
};

}  // namespace tilecl::detail
