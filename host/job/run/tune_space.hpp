#pragma once

#include <map>

#include "host/job/language/interpreter.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// The sets of values of a step's "tune". While it lives, the names may be variables.
class TuneSpace {
 public:
  /// For each name, a place in its list.
  using Set = std::vector<std::size_t>;
  using Defines = std::map<std::string, std::string>;

  TuneSpace(const KernelStep::Tune& tune, Interpreter& interpreter);
  TuneSpace(const TuneSpace&) = delete;
  TuneSpace& operator=(const TuneSpace&) = delete;
  ~TuneSpace();

  /// Gives the names their values.
  void take(const Set& set);
  /// The first so many that "where" allows, with the last name changing fastest. It refuses to give none.
  std::vector<Set> allowed(std::size_t most);
  /// Nothing unless the space has that set and allows it.
  std::optional<Set> find(const Defines& defines);
  Defines defines(const Set& set) const;

 private:
  bool allows(const Set& set);

  const KernelStep::Tune& tune_;
  Interpreter& interpreter_;
  std::vector<std::vector<Value>> values_;
};

/// For example "TILE=8 WORK=2".
std::string set_text(const TuneSpace::Defines& defines);

}  // namespace tilecl::detail
