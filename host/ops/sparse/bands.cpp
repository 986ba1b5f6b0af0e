#include "host/ops/sparse/bands.hpp"

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reduce.hpp>

#include "host/graph/fuse.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

std::vector<Band> cut_into_bands(std::int64_t rows, const Array& indptr, const Array& indices,
                                 BandSize size) {
  const Context context = indices.context();

  const std::int64_t steps = indices.size() + rows;
  const std::int64_t spans = divide_up(steps, size.share);
  const Array closed = searchsorted(indptr[Slice{1}] + arange(context, 1, rows + 1),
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
      const Array columns = indices[Slice{entry, next_entry}];
      band.first_column = min(columns).item<std::int64_t>();
      band.end_column = max(columns).item<std::int64_t>() + 1;
    }
    row = next_row;
  }
  return bands;
}

}  // namespace tilecl::detail
