#include "host/core/deal.hpp"

#include <algorithm>
#include <numeric>

#include "host/core/shape.hpp"
#include "host/core/tile_deal.hpp"
#include "tests/support/support.hpp"

using namespace tilecl::detail;
using tilecl::Shape;

namespace {

std::vector<double> random_rates(support::Random& random) {
  std::vector<double> rates(random.between(1, 7));
  for (double& rate : rates) rate = static_cast<double>(random.one_in(2) ? 10 : random.between(1, 30));
  return rates;
}

Deal::Order random_order(support::Random& random) {
  return random.one_in(2) ? Deal::Order::rounds : Deal::Order::runs;
}

std::vector<int> ranks_in(const RankMap& map, std::int64_t size) {
  std::vector<int> ranks(size, no_rank);
  for (const auto& [held, rank] : map.within())
    std::fill(ranks.begin() + held.begin, ranks.begin() + held.end, rank);
  return ranks;
}

RankMap found_by_each(const Ownership& owners, std::int64_t ranks) {
  RankMap found;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const Interval& run : owners.items_of(rank)) {
      REQUIRE(!found.has_any(run));
      found.set(run, rank);
    }
  }
  return found;
}

}  // namespace

TEST_CASE("turns go to whoever would finish first") {
  support::Random random(1);
  for (int round = 0; round < 50; ++round) {
    const std::vector<double> rates = random_rates(random);
    Dealer dealer(rates);
    std::vector<double> taken(rates.size());
    for (int turn = 0; turn < 100; ++turn) {
      int best = 0;
      for (int rank = 1; rank < std::ssize(rates); ++rank) {
        if ((taken[rank] + 1) * rates[best] < (taken[best] + 1) * rates[rank]) best = rank;
      }
      ++taken[best];
      REQUIRE(dealer.owner_in_rounds(turn) == best);
    }
  }
  Dealer dealer({1, 2, 4});
  std::vector<std::int64_t> of_second;
  for (std::int64_t turn = 0; turn < 150000; ++turn) {
    if (dealer.owner_in_rounds(turn) == 1) of_second.push_back(turn);
  }
  CHECK((dealer.turns_in_rounds(1, 150000) == of_second));
}

TEST_CASE("a deal, and a map of it that changes, agree with a rank for each item") {
  support::Random random(2);
  for (int round = 0; round < 300; ++round) {
    const std::vector<double> rates = random_rates(random);
    Dealer dealer(rates);
    const std::int64_t count = random.between(1, 12);
    Partition parts{0,
                    count,
                    random.between(1, 4),
                    random.between(0, 3),
                    random.between(0, count - 1),
                    random.between(0, 3)};
    std::vector<std::int64_t> part_of_item(parts.lead);
    for (std::int64_t part = 0; part < count; ++part) {
      const std::int64_t size = parts.step + (part < parts.longer ? parts.extra : 0);
      part_of_item.insert(part_of_item.end(), part + 1 < count ? size : random.between(1, 9), part);
    }
    parts.extent = std::ssize(part_of_item);
    const Deal deal{&dealer, random_order(random), parts};

    std::vector<int> ranks(parts.extent, no_rank);
    for (int rank = 0; rank < std::ssize(rates); ++rank) {
      for (const auto [begin, end] : deal.items_of(rank)) {
        for (std::int64_t item = begin; item < end; ++item) {
          REQUIRE(std::exchange(ranks[item], rank) == no_rank);
          REQUIRE(parts.part_of(item) == part_of_item[item]);
          REQUIRE(deal.owner(part_of_item[item]) == rank);
        }
      }
    }
    REQUIRE(std::ranges::count(ranks, no_rank) == 0);

    RankMap map(Ownership{deal}, 0);
    std::ranges::replace(ranks, 0, no_rank);
    for (int change = 0; change < 4; ++change) {
      REQUIRE((ranks_in(map, parts.extent) == ranks));
      const std::int64_t begin = random.between(0, parts.extent - 1);
      const std::int64_t end = random.between(begin + 1, parts.extent);
      const auto gaps = std::count(ranks.begin() + begin, ranks.begin() + end, no_rank);
      REQUIRE(map.has_gap({begin, end}) == (gaps > 0));
      REQUIRE(map.has_any({begin, end}) == (gaps < end - begin));
      const auto rank = static_cast<int>(random.between(no_rank, 2));
      map.set({begin, end}, rank);
      std::fill(ranks.begin() + begin, ranks.begin() + end, rank);
    }
  }
}

TEST_CASE("a rank finds by itself the tiles that the full walk gives it") {
  constexpr std::int64_t chunk = 32;
  constexpr std::int64_t lanes = 4;
  support::Random random(3);
  for (int round = 0; round < 600; ++round) {
    const std::vector<double> rates = random_rates(random);
    Dealer dealer(rates);
    Shape shape(random.between(1, 3));
    for (std::int64_t& extent : shape) extent = random.between(2, shape.size() == 1 ? 500 : 7);
    if (shape.size() > 1) shape.back() *= lanes;
    const std::int64_t size = count_items(shape);
    const Layout flat = dense_layout(shape);
    const Ownership earlier(
        Deal{&dealer, random_order(random), Partition::in_steps(size, lanes * random.between(1, 12))});
    const RankMap holders = random.one_in(2) ? RankMap(earlier) : RankMap();
    const Tiler tiler{{{&flat, 4, chunk, &holders, &earlier}, {&flat, 4, chunk}},
                      {128, 1024, chunk},
                      shape.size() - 1,
                      lanes};
    const std::optional<Ownership> deal =
        deal_tiles(dealer, tiler, shape, {&tiler.operands[1], tiler.operands.data(), chunk});
    REQUIRE(deal.has_value());

    // A tile is its first item and its extents.
    using Tiles = std::vector<std::pair<std::int64_t, Shape>>;
    std::vector<Tiles> walked(rates.size());
    tiler.walk({Shape(shape.size()), shape}, std::vector(shape.size(), Cut::split), [&](const Box& box) {
      const std::int64_t first = span_of(flat, box).low;
      const int holder = holders.at(first).rank;
      walked[holder != no_rank ? holder : dealer.owner_in_rounds(first / chunk)].emplace_back(first,
                                                                                              box.extents);
    });
    for (int rank = 0; rank < std::ssize(rates); ++rank) {
      Tiles own;
      for (const Interval& run : deal->items_of(rank))
        tiler.walk_run(shape, run,
                       [&](const Box& box) { own.emplace_back(span_of(flat, box).low, box.extents); });
      REQUIRE((own == walked[rank]));
    }
  }
}

TEST_CASE("through any chain of views, a pack goes to the owner of its first item") {
  support::Random random(4);
  for (int round = 0; round < 200; ++round) {
    const std::vector<double> rates = random_rates(random);
    Dealer dealer(rates);
    const Deal deal{&dealer, random_order(random), Partition::in_steps(2000, random.between(1, 300))};
    Ownership owners(deal);
    std::vector<int> ranks(2000);
    for (std::int64_t item = 0; item < 2000; ++item) ranks[item] = deal.owner(item / deal.parts.step);
    // It goes beyond the length at which a chain becomes a list.
    for (int depth = 0; depth < 12 && ranks.size() > 100; ++depth) {
      const std::int64_t columns = random.between(1, 9);
      const std::int64_t step = random.one_in(6) ? random.between(0, 2) : 1;
      const std::int64_t pitch = std::max<std::int64_t>(columns * step + random.between(-step, 1), 1);
      const std::int64_t offset = random.between(0, 9);
      const std::int64_t rows =
          std::min((std::ssize(ranks) - offset - columns * step) / pitch, 2000 / columns);
      const Layout layout{offset, {pitch, step}};
      const Packs packs{random.one_in(4) ? 0U : 1U, random.between(1, 4)};
      REQUIRE(rises(layout, {rows, columns}));
      owners = owners.through({layout, {rows, columns}, packs});

      std::vector<int> seen;
      for (std::int64_t item = 0; item < rows * columns; ++item) {
        const auto start_of_pack = [&](std::int64_t position) { return position - position % packs.lanes; };
        seen.push_back(ranks[offset + (packs.axis == 0
                                           ? start_of_pack(item / columns) * pitch
                                           : item / columns * pitch + start_of_pack(item % columns) * step)]);
      }
      ranks = seen;
      REQUIRE((ranks_in(RankMap(owners), rows * columns) == ranks));
      REQUIRE((ranks_in(found_by_each(owners, std::ssize(rates)), rows * columns) == ranks));
    }
  }
}

TEST_CASE("short gaps go to a neighbour, and a long one ends the owners") {
  RankMap holders;
  holders.set({1, 3}, 2);
  holders.set({4, 5}, 0);
  const auto owners_of = [&](std::int64_t size) {
    return ranks_in(RankMap(holders.without_gaps(size, 1).value()), size);
  };
  CHECK((owners_of(6) == std::vector{2, 2, 2, 0, 0, 0}));
  holders.set({7, 8}, 1);
  CHECK((owners_of(8) == std::vector{2, 2, 2, 0, 0, no_rank, no_rank, no_rank}));
  CHECK(!holders.without_gaps(8, 0));
}

TEST_CASE("a reversed or transposed operand is not dealt") {
  Dealer dealer({1, 1, 1});
  const Ownership owners(Deal{&dealer, Deal::Order::rounds, Partition::in_steps(500, 32)});
  const RankMap holders(owners);
  const auto is_dealt = [&](const Layout& layout, bool is_target) {
    const Tiler tiler{{{&layout, 4, 32, &holders, &owners}}, {128, 1024, 32}, 1, 4};
    return deal_tiles(dealer, tiler, {10, 20},
                      {is_target ? tiler.operands.data() : nullptr, tiler.operands.data(), 32})
        .has_value();
  };
  CHECK(is_dealt({51, {45, 2}}, true));
  CHECK(is_dealt({0, {50, 0}}, false));
  CHECK(!is_dealt({0, {50, 0}}, true));
  CHECK(!is_dealt({499, {-20, -1}}, false));
  CHECK(!is_dealt({0, {1, 10}}, false));
}
