#pragma once

#include <ostream>
#include <tilecl/context.hpp>

namespace cli {

/// Writes a report on the machine and the chosen devices, in Markdown. Returns whether all answers were
/// right.
bool write_report(tilecl::ContextOptions options, std::ostream& report);

}  // namespace cli
