#pragma once

#include "host/ops/call/builtin.hpp"

// The functions that jobs, the C interface and `tilecl help` know by name.
namespace tilecl::detail {

const std::vector<Builtin>& function_table();

/// Null if there is none.
const Builtin* find_builtin(std::string_view name);
/// An unknown name is an error that suggests a near one.
const Builtin& builtin_named(std::string_view name);

}  // namespace tilecl::detail
