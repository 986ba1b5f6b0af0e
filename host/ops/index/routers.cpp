#include "host/ops/index/routers.hpp"

#include <bit>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>

#include "host/graph/fuse.hpp"

namespace tilecl::detail {
namespace {

std::pair<Array, Array> sort_tile(const Array& keys, const Array& values) {
  return sort_by_key(keys, values);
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
