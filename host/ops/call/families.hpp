#pragma once

#include <vector>

#include "host/ops/call/builtin.hpp"

namespace tilecl::detail {

using Table = std::vector<Builtin>;

/// Adds the rows of one family.
class Rows {
 public:
  Rows(Table& table, std::string_view family) : table_(table), family_(family) {}

  void add(std::string signature, std::string summary, std::function<Value(const Call&)> run) const;
  /// Adds an earlier row's function under another signature, as Builtin::under() does.
  /// `fixed` gives other values to arguments that the signature leaves out.
  void repeat(std::string_view earlier, std::string signature,
              const std::vector<Builtin::Parameter>& fixed = {}) const;

 private:
  Table& table_;
  std::string_view family_;
};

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
void add_numpy(Table& table);
void add_ndimage(Table& table);
void add_signal(Table& table);
void add_special(Table& table);

}  // namespace tilecl::detail
