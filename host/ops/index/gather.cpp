#include "host/ops/index/gather.hpp"

#include <tilecl/reshape.hpp>

#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/index/gather_kernels.hpp"
#include "host/ops/index/routers.hpp"
#include "host/passes/uncut_pass.hpp"

namespace tilecl::detail {
namespace {

std::int64_t bytes_of(const Storage& table) { return table.size() * item_bytes(table.dtype()); }

}  // namespace

Array gathered(const std::shared_ptr<Storage>& table, const Array& addresses) {
  const Windows windows = Windows::of(*table);
  if (!gains_by_routing(addresses, windows, bytes_of(*table))) return gather_from(*table, addresses, windows);
  const auto gather = [&](const Array& keys, Window window) {
    return gather_from(*table, cast(keys, DType::int64), windows.within(window));
  };
  return reshape(routed_answers(router_by_address(), as_address_keys(addresses, table->size()), windows,
                                table->dtype(), gather),
                 addresses.shape());
}

void scatter(Storage& target, const Array& addresses, const Array& values) {
  Engine& engine = *engine_of(addresses);
  // A window has a 32-bit winner for each item.
  const Windows windows = Windows::of(target, engine.plan().chunk_items(DType::uint32));
  // A tile may write any window, and on several devices the windows would travel for every tile.
  UncutPass(engine).run([&](runtime::Device& /*device*/) {
    if (!gains_by_routing(addresses, windows, bytes_of(target)))
      return scatter_into(target, addresses, values, windows);
    const bool is_one_value = values.size() == 1;
    std::vector<Array> lines{as_address_keys(addresses, target.size())};
    if (!is_one_value) lines.push_back(reshape(broadcast_to("assignment", values, addresses.shape()), {-1}));
    for_each_routed(router_by_address(), lines, windows,
                    [&](const std::vector<Array>& routed, Window window) {
                      scatter_into(target, cast(routed[0], DType::int64),
                                   is_one_value ? reshape(values, {}) : routed[1], windows.within(window));
                    });
  });
}

}  // namespace tilecl::detail
