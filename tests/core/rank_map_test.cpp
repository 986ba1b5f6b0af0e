#include "host/core/rank_map.hpp"

#include <algorithm>

#include "tests/support/support.hpp"

TEST_CASE("a map of ranks agrees with a rank for each item") {
  using tilecl::detail::no_rank;
  constexpr int size = 24;
  support::Random random(1);
  tilecl::detail::RankMap map;
  std::vector<int> ranks(size, no_rank);
  for (int round = 0; round < 500; ++round) {
    const std::int64_t begin = random.between(0, size - 1);
    const std::int64_t end = random.between(begin, size);
    const auto gaps = std::count(ranks.begin() + begin, ranks.begin() + end, no_rank);
    REQUIRE(map.has_gap({begin, end}) == (gaps > 0));
    REQUIRE(map.has_any({begin, end}) == (gaps < end - begin));
    const auto [around, rank] = map.at(begin);
    REQUIRE(rank == ranks[begin]);
    REQUIRE((around.end >= size || ranks[around.end] != rank));
    REQUIRE((around.begin == 0 || ranks[around.begin - 1] != rank));

    const auto next = static_cast<int>(random.between(no_rank, 2));
    map.set({begin, end}, next);
    std::fill(ranks.begin() + begin, ranks.begin() + end, next);
  }
}
