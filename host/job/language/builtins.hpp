#pragma once

#include <vector>

#include "host/ops/call/builtin.hpp"

namespace tilecl::detail {

using Table = std::vector<Builtin>;

// One for each family, each in a file of its own.
void add_elementwise(Table& table);
void add_shapes(Table& table);
void add_reductions(Table& table);
void add_operators(Table& table);
void add_scans(Table& table);
void add_groups(Table& table);
void add_random(Table& table);
void add_order(Table& table);
void add_linalg(Table& table);
void add_fourier(Table& table);
void add_sparse(Table& table);
void add_clock(Table& table);

/// Null if there is none.
const Builtin* find_builtin(std::string_view name);
/// An unknown name is an error that suggests a near one.
const Builtin& builtin_named(std::string_view name);

}  // namespace tilecl::detail
