#pragma once

#include <tilecl/context.hpp>

// What `tilecl doctor` and `tilecl tune` do.

namespace tilecl {

/// How one family of functions did on problems with known answers.
struct FamilyVerdict {
  std::string family{};
  std::string fault{};  ///< Empty if all its answers were right.
};

/// Checks one family after another on the context's devices, which takes about as long as compiling their
/// kernels.
TILECL_API void check_families(const Context& context,
                               const std::function<void(const FamilyVerdict&)>& on_verdict);

struct TuneOptions {
  double seconds = 300;  ///< For the search. A check of its outcome follows.
  /// Gets a line for people after each trial. If it throws, the search ends and nothing is stored.
  std::function<void(std::string_view)> on_trial{};
};

/// Searches for a faster tuning of one device, starting from that which the options give. Later contexts
/// find it in the file whose path this returns.
TILECL_API std::filesystem::path tune(const ContextOptions& device, const TuneOptions& options = {});

}  // namespace tilecl
