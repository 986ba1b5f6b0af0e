#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <tilecl/error.hpp>
#include <tilecl/io.hpp>
#include <vector>

#include "host/core/refuse.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// A parsed job, whose names have been checked.
struct JobPlan {
  struct Param {
    std::string name;
    Value value;
  };
  struct Input {
    std::string name;
    std::optional<std::filesystem::path> path{};
    std::optional<Syntax> fallback{};
    LoadOptions options{};
    std::optional<std::string> labels{};  ///< For categories, their dictionary: by default the input's name.
  };
  struct Functions {
    ProgramEntry program;
    std::vector<std::string> names;
  };
  struct Output {
    std::string name;
    std::filesystem::path path;
    SaveOptions options{};
    std::optional<std::string> labels{};
  };
  struct Print {
    std::string name;
    Syntax expression;
  };

  std::string label;  ///< The file's name, for errors.
  std::vector<Param> params{};
  std::vector<Input> inputs{};
  std::optional<Functions> functions{};
  std::shared_ptr<const Steps> steps{};
  std::vector<std::vector<std::string>> dead_after{};  ///< For each step, the names that nothing reads later.
  std::vector<Output> outputs{};
  std::vector<Print> prints{};
};

}  // namespace tilecl::detail
