#pragma once

#include <tilecl/export.h>
#include <stdexcept>
#include <string>

namespace tilecl {

/// Why a call failed. The values are the exit statuses of the tilecl program.
enum class ErrorKind {
  assertion = 1,    ///< A job's `assert` failed.
  usage = 2,        ///< The caller has to mend something: an argument, a job, an input.
  machine = 3,      ///< No device, a driver's failure, a full disk.
  cancelled = 130,  ///< Context::cancel(), or Ctrl-C.
};

/// What tilecl throws. The message names the offending value and says what to do.
class TILECL_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace tilecl
