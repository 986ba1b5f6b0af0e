#pragma once

#include <string>

#include "runtime/launch/split_piece.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::runtime {

/// The text of a user's program whose work-item functions answer for the whole range, in the enqueues of that
/// form. If that cannot be had, it does not compile.
std::string split_source(const UserSource& source, const SplitForm& form);

}  // namespace tilecl::runtime
