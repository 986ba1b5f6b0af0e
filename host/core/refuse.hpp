#pragma once

#include <fmt/format.h>

#include <tilecl/error.hpp>
#include <utility>

namespace tilecl::detail {

/// Throws an error that the caller has to mend.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::usage, fmt::format(format, std::forward<Values>(values)...));
}

template <class... Values>
[[noreturn]] void refuse(ErrorCause cause, fmt::format_string<Values...> format, Values&&... values) {
  throw Error(ErrorKind::usage, fmt::format(format, std::forward<Values>(values)...), cause);
}

/// Rethrows the exception in flight; the runtime's, the driver's and a lack of memory become an Error.
[[noreturn]] void rethrow_public();

/// Every way from the public interface into the runtime passes through here.
template <class Work>
decltype(auto) guarded(Work&& work) {
  try {
    return work();
  } catch (...) {
    rethrow_public();
  }
}

/// Runs `work`, and puts `place` in front of its error. That is text, or a function that gives it when
/// needed.
template <class Place, class Work>
decltype(auto) at_place(const Place& place, Work&& work) {
  try {
    return guarded(work);
  } catch (const Error& error) {
    if constexpr (std::is_invocable_v<Place>) {
      throw Error(error.kind(), fmt::format("{}: {}", place(), error.what()), error.cause());
    } else {
      throw Error(error.kind(), fmt::format("{}: {}", place, error.what()), error.cause());
    }
  }
}

}  // namespace tilecl::detail
