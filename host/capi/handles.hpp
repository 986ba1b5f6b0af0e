#pragma once

#include <tilecl/tilecl.h>

#include <cstring>
#include <tilecl/job.hpp>

#include "host/core/refuse.hpp"
#include "host/job/run/json.hpp"

// What the files of the C interface share.

struct tilecl_context {
  tilecl::Context context;
  std::string device;
};

struct tilecl_value {
  tilecl::Context context;
  tilecl::Value value;
};

namespace tilecl::detail {

/// Keeps the message of the exception in flight for this thread.
tilecl_status status_of_failure() noexcept;

/// Every function that can fail runs in this, so that no exception reaches C.
template <class Work>
tilecl_status status_of(const char* function, Work work) noexcept {
  try {
    at_place(function, work);
    return TILECL_OK;
  } catch (...) {
    return status_of_failure();
  }
}

template <class T>
T* non_null(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse("`{}` is null", name);
  return pointer;
}

/// The same for a function whose result is a new handle.
template <class Handle, class Make>
tilecl_status give(const char* function, Handle** result, Make make) noexcept {
  return status_of(function, [&] {
    *non_null(result, "result") = nullptr;
    *result = std::make_unique<Handle>(make()).release();
  });
}

/// The same for a function whose result is JSON.
template <class Make>
tilecl_status give_json(const char* function, char** text, Make make) noexcept {
  return status_of(function, [&] {
    *non_null(text, "text") = nullptr;
    *text = strdup(make().dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
    if (*text == nullptr) throw std::bad_alloc();
  });
}

/// An empty object for null.
Json options_in(const char* options);

Values values_named(std::size_t count, const char* const* names, tilecl_value* const* values);

}  // namespace tilecl::detail
