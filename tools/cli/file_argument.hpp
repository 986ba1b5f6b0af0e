#pragma once

#include <string>

namespace cli {

/// A path that options may follow, as in t.csv::columns=[a,b],dtype=int64.
struct FileArgument {
  explicit FileArgument(const std::string& text);

  std::string path;
  std::string options;  ///< As a JSON object; empty if there are none.
};

}  // namespace cli
