#pragma once

#include <vector>

#include "host/ops/call/builtin.hpp"

namespace tilecl::detail {

using Table = std::vector<Builtin>;

// Each family of operations adds its own rows, in the table_rows.cpp of its folder.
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

}  // namespace tilecl::detail
