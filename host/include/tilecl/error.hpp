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

/// What is wrong with a call, for programs that tell mistakes apart as NumPy does. An error that has none may
/// get one in a later release.
enum class ErrorCause {
  none,
  type,         ///< An argument is missing, unknown, or of the wrong kind or type.
  index,        ///< An index does not fit the array.
  axis,         ///< An axis is out of range.
  overflow,     ///< A number does not fit its type.
  matrix,       ///< A matrix is not square, singular, or not positive definite.
  unsupported,  ///< NumPy or SciPy has the argument, and tilecl lacks it.
  process,      ///< The process was forked or is exiting, and has no use of the drivers.
};

/// What tilecl throws. The message names the offending value and says what to do.
class TILECL_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, ErrorCause cause = ErrorCause::none)
      : std::runtime_error(message), kind_(kind), cause_(cause) {}
  ErrorKind kind() const { return kind_; }
  ErrorCause cause() const { return cause_; }

 private:
  ErrorKind kind_;
  ErrorCause cause_;
};

}  // namespace tilecl
