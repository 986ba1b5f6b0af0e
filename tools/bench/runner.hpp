#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

using Floats = std::vector<float>;

/// One way of doing a piece of work.
struct Runner {
  std::string name;
  std::function<void()> run;       ///< Timed. It returns when the work is complete.
  std::function<Floats()> result;  ///< Of the last run.
};

using Runners = std::vector<Runner>;

/// A position as two floats, each of which holds its half exactly.
inline Floats halves(std::int64_t position) {
  return {static_cast<float>(position >> 16), static_cast<float>(position & 0xFFFF)};
}

}  // namespace bench
