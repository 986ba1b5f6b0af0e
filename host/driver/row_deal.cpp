#include "host/driver/row_deal.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

std::optional<Ownership> deal_rows(const Engine& engine, const TileTurns& turns, const Tiler& tiler,
                                   const Fold& fold, std::span<const std::shared_ptr<Storage>> results) {
  // A row that two ranks hold has to be put together, which must not move much of a chunk.
  constexpr std::int64_t fewest_rows_in_chunk = 32;
  const Domain& domain = fold.domain;
  if (engine.ranks() == nullptr || domain.reduced.front() || !std::ranges::is_sorted(domain.reduced))
    return std::nullopt;
  const auto kept = static_cast<std::size_t>(std::ranges::count(domain.reduced, false));
  const std::int64_t length = dense_layout(domain.extents).strides[kept - 1];
  if (length * fewest_rows_in_chunk > engine.plan().chunk_items(fold.expression.dtype())) return std::nullopt;
  std::optional<Ownership> owners = turns.deal(tiler, nullptr, 0, domain.extents.size() - kept);
  if (!owners) return std::nullopt;
  const Ownership of_rows = owners->through({{0, {length}}, {owners->extent() / length}, {}});
  for (const std::shared_ptr<Storage>& result : results) result->distribution().expect_writes(of_rows);
  return owners;
}

}  // namespace tilecl::detail
