#include "tests/support/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

namespace support {

Outcome shell(const Folder& folder, const std::string& command) {
  const Folder streams;
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >'{}' 2>'{}'", folder.path().string(), programs,
                  command, (streams / "out").string(), (streams / "err").string());
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
}

}  // namespace support
