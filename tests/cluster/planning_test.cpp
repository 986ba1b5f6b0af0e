#include <algorithm>
#include <atomic>
#include <numeric>

#include "host/cluster/prefix_tree.hpp"
#include "host/core/deal.hpp"
#include "host/driver/communicator.hpp"
#include "host/passes/splitters.hpp"
#include "host/storage/storage.hpp"
#include "tests/support/support.hpp"
#include "tests/support/thread_ranks.hpp"

// The ranks here are threads, and have no devices.

using namespace tilecl::detail;

namespace {

void append(Message& earlier, const Message& later) {
  earlier.insert(earlier.end(), later.begin(), later.end());
}

/// The numbers from 0 on. Appending is associative and does not commute.
Message count_to(std::int64_t end) {
  std::vector<std::int64_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return message_of(numbers);
}

void check_prefixes(Messenger& messenger, std::int64_t count, std::int64_t fan) {
  const auto scan = [](std::vector<Message>& states) {
    for (std::size_t at = 1; at < states.size(); ++at)
      states[at].insert(states[at].begin(), states[at - 1].begin(), states[at - 1].end());
  };
  const Place& place = messenger.place();
  Chain chain{count,
              [&](std::int64_t piece) { return static_cast<int>((piece * piece / 3 + count) % place.size); },
              {}};
  std::vector<Message> totals;
  std::vector<Message> expected;
  for (std::int64_t piece = 0; piece < count; ++piece) {
    if (chain.owner(piece) != place.rank) continue;
    chain.own.push_back(piece);
    totals.push_back(piece + 1 < count ? message_of(std::array{piece}) : Message());
    expected.push_back(count_to(piece));
  }
  CHECK((prefixes_of(messenger, chain, totals, fan, scan) == expected));
}

using KeyAt = std::function<std::uint64_t(std::int64_t item)>;

/// The ranks' plans for tiles that go round them.
std::vector<BucketPlan> bucket_plans(int ranks, std::int64_t size, std::int64_t tile_items,
                                     const KeyAt& key_at) {
  std::vector<BucketPlan> plans(ranks);
  support::on_thread_ranks(ranks, [&](std::unique_ptr<Link> link) {
    const int rank = link->place().rank;
    SortedLine line{size, tile_items, {}, key_at};
    for (std::int64_t first = rank * tile_items; first < size; first += ranks * tile_items)
      line.own_tiles.push_back({first, std::min(first + tile_items, size)});
    plans[rank] = plan_buckets(*support::planning_engine(std::move(link)), line);
  });
  return plans;
}

void check_buckets(int ranks, std::vector<std::uint64_t> keys, std::int64_t tile_items) {
  const std::int64_t size = std::ssize(keys);
  for (std::int64_t first = 0; first < size; first += tile_items)
    std::sort(keys.begin() + first, keys.begin() + std::min(first + tile_items, size));
  const auto sort_stably = [&](auto begin, auto end) {
    std::stable_sort(begin, end, [&](std::int64_t a, std::int64_t b) { return keys[a] < keys[b]; });
  };
  const std::vector<BucketPlan> plans =
      bucket_plans(ranks, size, tile_items, [&](std::int64_t item) { return keys[item]; });
  std::vector<std::int64_t> order;
  for (int rank = 0; rank < ranks; ++rank) {
    const BucketPlan& plan = plans[rank];
    REQUIRE((plan.starts == plans[0].starts));
    const std::int64_t end = rank + 1 < ranks ? plans[rank + 1].first_own : plan.count();
    for (std::int64_t bucket = plan.first_own; bucket < end; ++bucket) {
      const std::int64_t start = std::ssize(order);
      for (const Interval& piece : plan.pieces_of(bucket)) {
        for (std::int64_t item = piece.begin; item < piece.end; ++item) order.push_back(item);
      }
      REQUIRE(start == plan.starts[bucket]);
      REQUIRE(std::ssize(order) > start);
      REQUIRE(std::ssize(order) - start <= tile_items);
      sort_stably(order.begin() + start, order.end());
    }
  }
  std::vector<std::int64_t> expected(size);
  std::iota(expected.begin(), expected.end(), 0);
  sort_stably(expected.begin(), expected.end());
  CHECK((order == expected));
}

}  // namespace

TEST_CASE("a merge takes the ranks in order, and gives all the same") {
  for (const int ranks : {2, 3, 6, 7, 8, 13}) {
    support::on_thread_ranks(ranks, [&](std::unique_ptr<Link> link) {
      const std::int64_t rank = link->place().rank;
      CHECK((Messenger(std::move(link)).merged(message_of(std::array{rank}), append) == count_to(ranks)));
    });
  }
}

TEST_CASE("every piece of a scan gets all that is before it, in order") {
  for (const int ranks : {2, 5}) {
    support::on_thread_ranks(ranks, [&](std::unique_ptr<Link> link) {
      Messenger messenger(std::move(link));
      for (const std::int64_t fan : {2, 3, 32}) {
        for (const std::int64_t count : {1, 2, 3, 4, 9, 10, 32, 33, 100})
          check_prefixes(messenger, count, fan);
      }
    });
  }
}

TEST_CASE("ranks learn who has written what, whether or not that was expected") {
  support::on_thread_ranks(4, [](std::unique_ptr<Link> link) {
    const std::shared_ptr<Engine> engine = support::planning_engine(std::move(link));
    const Deal deal{&engine->ranks()->dealer(), Deal::Order::rounds, Partition::in_steps(100, 10)};
    Storage as_expected(engine, tilecl::DType::int8, 100);
    Storage otherwise(engine, tilecl::DType::int8, 100);
    Storage unwritten(engine, tilecl::DType::int8, 100);
    Storage unexpected(engine, tilecl::DType::int8, 100);
    with_communicator(*engine, [&](const Communicator& communicator) {
      for (Storage* storage : {&as_expected, &otherwise, &unwritten})
        storage->distribution().expect_writes(Ownership(deal));
      for (std::int64_t part = communicator.rank(); part < 10; part += 4) {
        for (Storage* storage : {&as_expected, &otherwise, &unexpected}) {
          if (storage != &otherwise || part != 6) storage->distribution().claim(Region{10 * part, {{10, 1}}});
        }
      }
    });
    CHECK(as_expected.distribution().deal() != nullptr);
    for (std::int64_t item = 0; item < 100; ++item) {
      const auto rank = static_cast<int>(item / 10 % 4);
      CHECK(as_expected.distribution().holders()->at(item).rank == rank);
      CHECK(as_expected.distribution().lacks({item, item + 1}) ==
            (rank != Communicator(engine->ranks()).rank()));
      CHECK(otherwise.distribution().holders()->at(item).rank == (item / 10 == 6 ? no_rank : rank));
      CHECK(unwritten.distribution().holders()->at(item).rank == no_rank);
      CHECK(unexpected.distribution().holders()->at(item).rank == rank);
    }
  });
}

TEST_CASE("buckets fit a tile and keep equal keys in order, whatever the keys") {
  support::Random random(1);
  const std::vector<KeyAt> patterns{
      [](std::int64_t /*item*/) { return 7; },
      [](std::int64_t item) { return item; },
      [](std::int64_t item) { return UINT64_MAX - item; },
      [](std::int64_t item) { return item % 64; },
      [&](std::int64_t /*item*/) { return random.between(0, 1 << 30); },
      [&](std::int64_t /*item*/) { return random.one_in(50) ? random.between(0, 1000) : 500; },
  };
  for (const KeyAt& pattern : patterns) {
    for (const auto& [size, tile_items] :
         {std::pair{5, 1}, {512, 512}, {513, 512}, {9001, 16}, {40000, 300}}) {
      std::vector<std::uint64_t> keys(size);
      for (std::int64_t item = 0; item < size; ++item) keys[item] = pattern(item);
      for (const int ranks : {1, 5}) check_buckets(ranks, keys, tile_items);
    }
  }
}

TEST_CASE("the samples of a sort grow in proportion to its tiles") {
  constexpr std::int64_t tile_items = 1 << 25;
  // In a line that is sorted already, a bucket has few pieces to cut, and so nearly all reads are samples.
  for (const std::int64_t tiles : {100, 1000}) {
    std::atomic<std::int64_t> reads = 0;
    const BucketPlan plan = bucket_plans(1, tiles * tile_items, tile_items, [&](std::int64_t item) {
      ++reads;
      return item;
    })[0];
    CHECK(reads < 400 * tiles);
    CHECK(plan.count() < 3 * tiles / 2);
  }
}
