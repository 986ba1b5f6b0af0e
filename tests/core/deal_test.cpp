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

    RankMap map(deal, 0);
    std::ranges::replace(ranks, 0, no_rank);
    REQUIRE(map.as_deal() != nullptr);
    for (int change = 0; change < 4; ++change) {
      std::vector<int> found(parts.extent, no_rank);
      for (const auto& [held, rank] : map.within())
        std::fill(found.begin() + held.begin, found.begin() + held.end, rank);
      REQUIRE((found == ranks));
      const std::int64_t begin = random.between(0, parts.extent - 1);
      const std::int64_t end = random.between(begin + 1, parts.extent);
      const auto gaps = std::count(ranks.begin() + begin, ranks.begin() + end, no_rank);
      REQUIRE(map.has_gap({begin, end}) == (gaps > 0));
      REQUIRE(map.has_any({begin, end}) == (gaps < end - begin));
      const auto rank = static_cast<int>(random.between(no_rank, 2));
      map.set({begin, end}, rank);
      std::fill(ranks.begin() + begin, ranks.begin() + end, rank);
      REQUIRE(map.as_deal() == nullptr);
    }
  }
}

TEST_CASE("a rank finds by itself the tiles that the full walk gives it") {
  constexpr std::int64_t chunk = 32;
  constexpr std::int64_t lanes = 4;
  support::Random random(3);
  int deals = 0;
  for (int round = 0; round < 600; ++round) {
    const std::vector<double> rates = random_rates(random);
    Dealer dealer(rates);
    Shape shape(random.between(1, 3));
    for (std::int64_t& extent : shape) extent = random.between(2, shape.size() == 1 ? 500 : 7);
    if (!random.one_in(4)) shape.back() *= lanes;
    const std::int64_t size = count_items(shape);
    const Layout flat = dense_layout(shape);
    const Deal earlier{&dealer, random_order(random),
                       Partition::in_steps(size, lanes * random.between(1, 12))};
    const RankMap holders = random.one_in(2) ? RankMap(earlier) : RankMap();
    const Tiler tiler{
        {{&flat, 4, chunk, &holders}, {&flat, 4, chunk}}, {128, 1024, chunk}, shape.size() - 1, lanes};
    const std::optional<Deal> deal =
        deal_tiles(dealer, tiler, shape, {&tiler.operands[1], tiler.operands.data(), chunk});
    if (shape.size() == 1 || shape.back() % lanes == 0) REQUIRE(deal.has_value());
    if (!deal) continue;
    ++deals;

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
  CHECK(deals > 400);
}

TEST_CASE("operands that are shifted, or held by no formula, have no deal") {
  Dealer dealer({1, 1, 1});
  const auto has_deal = [&](const Layout& layout, const RankMap& holders, std::int64_t size) {
    const Tiler tiler{{{&layout, 4, 32, &holders}}, {128, 1024, 32}, 0, 4};
    return deal_tiles(dealer, tiler, {size}, {nullptr, tiler.operands.data(), 32}).has_value();
  };
  RankMap holders(Deal{&dealer, Deal::Order::rounds, Partition::in_steps(500, 32)});
  CHECK(has_deal({0, {1}}, holders, 500));
  CHECK(has_deal({0, {1}}, holders, 100));
  CHECK(!has_deal({1, {1}}, holders, 499));
  CHECK(!has_deal({0, {2}}, holders, 250));
  holders.set({40, 50}, 0);
  CHECK(!has_deal({0, {1}}, holders, 500));
}
