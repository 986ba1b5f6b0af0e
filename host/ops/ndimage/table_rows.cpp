#include "host/ops/ndimage/arguments.hpp"

namespace tilecl::detail {

void add_ndimage(Table& table) {
  const Rows rows(table, "ndimage");
  add_linear_filters(rows);
  add_rank_filters(rows);
  add_interpolation(rows);
  add_measurements(rows);
}

}  // namespace tilecl::detail
