#include "host/passes/routing_pass.hpp"

#include <algorithm>

#include "host/driver/map_pass.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/passes/buckets.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// The pieces of a tile should not be shorter than a few items, so beyond that a part is a run of
/// windows, whose keys are routed again.
Windows parts_of(const Engine& engine, const Windows& windows) {
  const std::int64_t most =
      std::clamp<std::int64_t>(engine.plan().chunk_items(DType::int64) / 8, 16, 1 << 16);
  return {windows.range, windows.items * power_above(divide_up(windows.count(), most))};
}

/// The items of some lines, grouped by the parts in which their keys lie.
class Routes {
 public:
  /// With `returns`, it remembers where each item came from.
  Routes(const Router& router, const std::vector<Array>& lines, const Windows& parts, bool returns)
      : engine_(engine_of(lines[0])),
        router_(router),
        tiles_(sorted_by_part(lines, parts, returns)),
        lines_(tiles_.lines().begin() + 1, tiles_.lines().begin() + 1 + std::ssize(lines)),
        cuts_(tiles_.cuts(parts.count(), [this](std::int64_t item, std::int64_t part) {
          return std::cmp_less(tiles_.lines()[0].on_host->raw(item), part);
        })) {}

  void for_each_part(const std::function<void(std::int64_t, std::vector<Array>&)>& work) const {
    for_each_bucket(
        engine_, lines_, std::ssize(cuts_) - 1,
        [this](std::int64_t part) { return pieces_between(cuts_[part], cuts_[part + 1]); }, work);
  }

  /// Where each part's items start in the line of them all.
  std::vector<std::int64_t> starts() const { return bucket_starts(cuts_); }

  /// Puts a line that has the order of the parts into that of the keys.
  Array sent_back(const std::shared_ptr<Storage>& line) const {
    // For each part, where the piece of each tile starts in the line, and last where the part ends.
    std::vector<std::vector<std::int64_t>> places;
    for (std::int64_t end = 0; places.size() + 1 < cuts_.size();) {
      const std::vector<Interval> pieces = pieces_between(cuts_[places.size()], cuts_[places.size() + 1]);
      std::vector<std::int64_t>& of_part = places.emplace_back(1, end);
      for (const Interval& piece : pieces) of_part.push_back(end += piece.end - piece.begin);
    }
    const auto pieces_of = [&](std::int64_t tile) {
      std::vector<Interval> pieces;
      pieces.reserve(places.size());
      for (const std::vector<std::int64_t>& of_part : places)
        pieces.push_back({of_part[tile], of_part[tile + 1]});
      return pieces;
    };

    const auto result = std::make_shared<Storage>(engine_, line->dtype(), line->size());
    for_each_bucket(
        engine_, {BucketSource(line)}, tiles_.count(), pieces_of,
        [&](std::int64_t tile, std::vector<Array>& items) {
          const Layout place{tiles_.tile(tile).begin, {1}};
          const Array origins =
              make_array(engine_, Expression::load(items[0].shape(), {tiles_.lines().back().storage, place}));
          items.insert(items.begin(), origins);
          router_.sort(items);
          map_into(*engine_, expression_of(items[1]), result, place);
        });
    return make_array(engine_, stored({line->size()}, result));
  }

 private:
  /// The tiles' lines are the numbers of the parts, the given lines, and perhaps the items' old positions in
  /// their tile.
  SortedTiles sorted_by_part(const std::vector<Array>& given, const Windows& parts, bool returns) const {
    const auto blank = [&](DType dtype) {
      return make_array(engine_, Expression::constant(given[0].shape(), Scalar{dtype}));
    };
    std::vector<Array> lines{blank(parts.count() <= 256 ? DType::uint8 : DType::uint16)};
    lines.insert(lines.end(), given.begin(), given.end());
    if (returns) lines.push_back(blank(DType::uint32));
    const Router::Classify classify = router_.classifier(parts);
    return {lines, [&](std::vector<Array>& tile) {
              tile[0] = cast(classify(tile[1].eval()), tile[0].dtype());
              if (returns) tile.back() = cast(addresses(engine_, tile[0].shape(), {0, {1}}), DType::uint32);
              router_.sort(tile);
            }};
  }

  std::shared_ptr<Engine> engine_;
  const Router& router_;
  SortedTiles tiles_;
  std::vector<BucketSource> lines_;
  std::vector<Cuts> cuts_;
};

}  // namespace

void for_each_routed(const Router& router, const std::vector<Array>& lines, const Windows& windows,
                     const VisitWindow& visit) {
  if (windows.count() == 1 || lines[0].size() == 0) {
    for (std::int64_t number = 0; number < windows.count(); ++number) visit(lines, windows[number]);
    return;
  }
  const Windows parts = parts_of(*engine_of(lines[0]), windows);
  Routes(router, lines, parts, false).for_each_part([&](std::int64_t part, std::vector<Array>& items) {
    for_each_routed(router, items, windows.within(parts[part]), visit);
  });
}

Array routed_table(const Router& router, const Array& keys, const Windows& windows, DType dtype,
                   const ComputeInWindow& compute) {
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  const auto table = std::make_shared<Storage>(engine, dtype, windows.range.size);
  for_each_routed(router, {keys}, windows, [&](const std::vector<Array>& lines, Window window) {
    map_into(*engine, expression_of(compute(lines[0], window)), table, {window.first, {1}});
  });
  return make_array(engine, stored({table->size()}, table));
}

Array routed_answers(const Router& router, const Array& keys, const Windows& windows, DType dtype,
                     const ComputeInWindow& compute) {
  if (windows.count() == 1) return compute(keys, windows.range);
  const std::shared_ptr<Engine>& engine = engine_of(keys);
  const Windows parts = parts_of(*engine, windows);
  const Routes routes(router, {keys}, parts, true);
  const std::vector<std::int64_t> starts = routes.starts();
  const auto answers = std::make_shared<Storage>(engine, dtype, keys.size());
  routes.for_each_part([&](std::int64_t part, std::vector<Array>& items) {
    if (items[0].size() == 0) return;
    const Array found = routed_answers(router, items[0], windows.within(parts[part]), dtype, compute);
    map_into(*engine, expression_of(found), answers, {starts[part], {1}});
  });
  return routes.sent_back(answers);
}

}  // namespace tilecl::detail
