#include "host/ops/index/routers.hpp"

#include <bit>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>

#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/index/gather_kernels.hpp"

namespace tilecl::detail {
namespace {

void sort_tile(std::vector<Array>& lines) {
  if (lines.size() == 2) {
    std::tie(lines[0], lines[1]) = sort_by_key(lines[0], lines[1]);
    return;
  }
  const auto [keys, order] =
      sort_by_key(lines[0], arange(lines[0].context(), lines[0].size(), DType::uint32));
  lines[0] = keys;
  for (Array& line : std::span(lines).subspan(1)) {
    const Storage& items = *whole_storage(line);
    line = gather_from(items, cast(order, DType::int64), Windows::of(items));
  }
}

}  // namespace

Router router_by_address() {
  const auto classifier = [](const Windows& parts) {
    return [parts](const Array& keys) {
      const Array offsets =
          minimum(maximum(cast(keys, DType::int64) - parts.range.first, 0), parts.range.size - 1);
      return offsets >> std::countr_zero<std::uint64_t>(parts.items);
    };
  };
  return {classifier, sort_tile};
}

Array as_address_keys(const Array& addresses, std::int64_t largest) {
  return reshape(cast(addresses, largest <= UINT32_MAX ? DType::uint32 : DType::int64), {-1});
}

Router router_by_search(const Array& sorted, bool takes_equal) {
  const auto classifier = [sorted, takes_equal](const Windows& parts) {
    const Array bounds =
        sorted[Slice{parts[1].first, parts.range.first + parts.range.size, parts.items}].eval();
    return [bounds, takes_equal](const Array& keys) {
      return searchsorted(bounds, keys, takes_equal ? Side::right : Side::left);
    };
  };
  return {classifier, sort_tile};
}

}  // namespace tilecl::detail
