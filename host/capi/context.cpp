#include <array>

#include "host/capi/handles.hpp"

namespace tilecl::detail {
namespace {

/// Copying the exception needs no memory, which may have run out.
using Failure = std::optional<std::runtime_error>;

/// It is emptied when its thread ends, but not destroyed, as exit handlers run later and may still fail.
Failure& last_failure() noexcept {
  alignas(Failure) thread_local std::array<std::byte, sizeof(Failure)> place;
  thread_local auto* const failure = new (place.data()) Failure;
  thread_local const auto empty = [](Failure* held) { held->reset(); };
  thread_local const std::unique_ptr<Failure, decltype(empty)> emptier(failure, empty);
  return *failure;
}

}  // namespace

tilecl_status status_of_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    last_failure().emplace(error);
    return static_cast<int>(error.kind());
  } catch (const std::runtime_error& error) {
    last_failure().emplace(error);
  } catch (...) {
    last_failure().reset();
  }
  return TILECL_MACHINE;
}

Json options_in(const char* options) {
  return options != nullptr ? expect(parse_json(options), Json::value_t::object, "the options")
                            : Json::object();
}

}  // namespace tilecl::detail

const char* tilecl_version() { return TILECL_VERSION; }

const char* tilecl_message() {
  const auto& failure = tilecl::detail::last_failure();
  return failure ? failure->what() : "no known failure";
}

tilecl_status tilecl_context_create(const char* options, void (*on_notice)(const char* text, void* user),
                                    void* user, tilecl_context** context) {
  using namespace tilecl::detail;
  return give(__func__, context, [&] {
    const Json given = options_in(options);
    check_keys(given, {"device", "limits", "tuning", "guard", "trace"});
    const auto text_at = [&](const char* key) {
      return given.contains(key) ? expect_string(given[key], key) : "";
    };
    tilecl::ContextOptions parsed{text_at("device"), text_at("limits"), text_at("tuning")};
    const auto flag_at = [&](const char* key) {
      if (given.contains(key) && !given[key].is_boolean()) refuse("'{}' has to be true or false", key);
      return given.value(key, false);
    };
    parsed.guard = flag_at("guard");
    parsed.trace = flag_at("trace");
    if (on_notice != nullptr)
      parsed.on_notice = [=](std::string_view text) { on_notice(std::string(text).c_str(), user); };
    const tilecl::Context made(parsed);
    return tilecl_context{made, made.devices().front().name};
  });
}

void tilecl_context_release(tilecl_context* context) { delete context; }

const char* tilecl_context_device(const tilecl_context* context) {
  return context != nullptr ? context->device.c_str() : nullptr;
}

tilecl_status tilecl_context_finish(const tilecl_context* context) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] { non_null(context, "context")->context.finish(); });
}

tilecl_status tilecl_context_kernel_times(const tilecl_context* context, char** text) {
  using namespace tilecl::detail;
  return give_json(__func__, text, [&] {
    Json list = Json::array();
    for (const tilecl::KernelTimes& kernel : non_null(context, "context")->context.kernel_times()) {
      list.push_back({{"name", kernel.name},
                      {"launches", kernel.launches},
                      {"least_seconds", kernel.least_seconds},
                      {"median_seconds", kernel.median_seconds},
                      {"total_seconds", kernel.total_seconds}});
    }
    return list;
  });
}

void tilecl_context_cancel(const tilecl_context* context) {
  if (context != nullptr) context->context.cancel();
}

void tilecl_context_resume(const tilecl_context* context) {
  if (context != nullptr) context->context.resume();
}
