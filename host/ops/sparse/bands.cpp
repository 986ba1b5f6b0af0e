#include "host/ops/sparse/bands.hpp"

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reduce.hpp>

#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "host/ops/sparse/csr.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

std::vector<Band> cut(const Csr& a, BandSize size) {
  const Context context = a.data.context();
  const std::int64_t rows = a.shape[0];
  const std::int64_t steps = a.data.size() + rows;
  const std::int64_t spans = divide_up(steps, size.share);
  const Array closed = searchsorted(a.indptr[Slice{1}] + arange(context, 1, rows + 1),
                                    arange(context, 1, spans + 1) * size.share, Side::right);
  std::vector<Band> bands;
  std::int64_t row = 0;
  for (std::int64_t span = 0; span < spans; span += size.spans) {
    const Array own = closed[Slice{span, span + size.spans}];
    const auto next_row = own[-1].item<std::int64_t>();
    const std::int64_t entry = span * size.share - row;
    const std::int64_t next_entry = std::min((span + size.spans) * size.share, steps) - next_row;
    const std::int64_t count = std::min(next_row + 1, rows) - row;
    const Array open_rows =
        cast(where(arange(context, own.size()) < own.size() - 1, own - row, count), DType::uint32);
    Band& band = bands.emplace_back(Band{row, count, entry, next_entry - entry, open_rows.eval(), 0, 0});
    if (band.entries > 0) {
      const Array columns = a.indices[Slice{entry, next_entry}];
      band.first_column = min(columns).item<std::int64_t>();
      band.end_column = max(columns).item<std::int64_t>() + 1;
    }
    row = next_row;
  }
  return bands;
}

}  // namespace

const std::vector<Band>& bands_of(const Csr& a, BandSize size) {
  if (const auto known = a.bands.find(size); known != a.bands.end()) return known->second;
  engine_of(a.data)->before_common_change();
  return a.bands.emplace(size, cut(a, size)).first->second;
}

}  // namespace tilecl::detail
