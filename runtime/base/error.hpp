#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace tilecl::runtime {

/// Who has to act on a failure. `process` is a request that comes after a fork or late in an exit.
enum class Blame { request, machine, cancel, process };

class Error : public std::runtime_error {
 public:
  Error(Blame blame, const std::string& message) : std::runtime_error(message), blame_(blame) {}
  Blame blame() const { return blame_; }

 private:
  Blame blame_;
};

template <class... Values>
[[noreturn]] void fail(Blame blame, fmt::format_string<Values...> format, Values&&... values) {
  throw Error(blame, fmt::format(format, std::forward<Values>(values)...));
}

/// Rethrows the exception in flight; a driver's failure becomes an Error that names its status.
[[noreturn]] void rethrow_named();

}  // namespace tilecl::runtime
