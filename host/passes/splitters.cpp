#include "host/passes/splitters.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "host/core/deal.hpp"
#include "host/driver/communicator.hpp"
#include "host/passes/buckets.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// With so many samples for each, about one bucket in a hundred that is meant to fill three quarters of a
/// tile overflows it, and is split again.
constexpr std::int64_t samples_per_part = 64;
/// It bounds the samples that one rank sorts for a bucket.
constexpr std::int64_t most_parts = 64;

/// A key of a bucket, and its position, which breaks ties.
struct Sample {
  std::int64_t bucket;
  std::uint64_t key;
  std::int64_t item;

  auto operator<=>(const Sample&) const = default;
};

std::vector<Sample> sorted_samples(const std::vector<Message>& messages) {
  std::vector<Sample> samples;
  for (const Message& message : messages)
    std::ranges::copy(items_in<Sample>(message), std::back_inserter(samples));
  std::ranges::sort(samples);
  return samples;
}

/// It starts from one bucket of all the items. Each round samples the buckets that are too large, splits
/// them, and counts the parts exactly. So chance decides only how many rounds it takes, and its seeds are
/// fixed.
class BucketPlanner {
 public:
  BucketPlanner(Engine& engine, const SortedLine& line)
      : engine_(engine),
        line_(line),
        ranks_(engine.is_shared() ? engine.ranks() : nullptr),
        random_(ranks_.rank()),
        sizes_{line.size} {
    for (const Interval& tile : line.own_tiles)
      cuts_.push_back({0, static_cast<std::uint32_t>(tile.end - tile.begin)});
  }

  BucketPlan run() {
    while (std::ranges::max(sizes_) > line_.tile_items) {
      // One rank sorts a bucket's samples, and tells all of its splitters.
      const std::vector<Sample> samples = sorted_samples(traded_with_ranks(engine_, own_samples()));
      split_at(sorted_samples(from_all_ranks(engine_, message_of(splitters_among(samples)))));
    }
    BucketPlan plan{{0}, line_.tile_items, ranks_.own_run(std::ssize(sizes_)).begin};
    std::partial_sum(sizes_.begin(), sizes_.end(), std::back_inserter(plan.starts));
    plan.cuts = ranks_.size() == 1 ? std::move(cuts_) : cuts_of_own_buckets();
    return plan;
  }

 private:
  Sample sample_at(std::int64_t bucket, std::int64_t item) const {
    return {bucket, line_.key_at(item), item};
  }

  Interval piece(std::size_t tile, std::int64_t bucket) const {
    const std::int64_t first = line_.own_tiles[tile].begin;
    return {first + cuts_[tile][bucket], first + cuts_[tile][bucket + 1]};
  }

  /// A bucket that needs several rounds leaves many parts to the last, where rounding up then wastes little.
  std::int64_t parts_for(std::int64_t bucket) const {
    const std::int64_t wanted = divide_up(sizes_[bucket], line_.tile_items - line_.tile_items / 4);
    return wanted <= most_parts ? wanted : std::min(divide_up(2 * wanted, most_parts), most_parts);
  }

  /// Reading a key may fail, which the other ranks then have to hear of.
  template <class Work>
  void reading_keys(Work work) const {
    with_communicator(engine_, [&](const Communicator& /*communicator*/) { work(); });
  }

  /// For each rank, the samples of the buckets that it splits.
  std::vector<Message> own_samples() {
    std::vector<std::vector<Sample>> samples(ranks_.size());
    reading_keys([&] {
      for (std::int64_t bucket = 0, large = 0; bucket < std::ssize(sizes_); ++bucket) {
        if (sizes_[bucket] > line_.tile_items) draw(bucket, samples[large++ % ranks_.size()]);
      }
    });
    std::vector<Message> messages;
    std::ranges::transform(samples, std::back_inserter(messages), message_of<std::vector<Sample>>);
    return messages;
  }

  /// Takes one item at random from every so many of this rank's, which no pattern of keys can mislead.
  void draw(std::int64_t bucket, std::vector<Sample>& samples) {
    engine_.monitor().check();
    const std::int64_t spacing =
        std::max<std::int64_t>(sizes_[bucket] / (samples_per_part * parts_for(bucket)), 1);
    const auto within = [&](std::int64_t stratum) {
      return stratum * spacing + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(spacing));
    };
    std::int64_t passed = 0;
    std::int64_t next = within(0);
    for (std::size_t tile = 0; tile < cuts_.size(); ++tile) {
      const auto [begin, end] = piece(tile, bucket);
      for (; next < passed + end - begin; next = within(next / spacing + 1))
        samples.push_back(sample_at(bucket, begin + next - passed));
      passed += end - begin;
    }
  }

  /// No splitter is a bucket's least sample, and none repeats, so every part has an item.
  std::vector<Sample> splitters_among(const std::vector<Sample>& samples) const {
    std::vector<Sample> splitters;
    for (auto first = samples.begin(); first != samples.end();) {
      const std::int64_t count =
          std::ranges::upper_bound(samples, first->bucket, {}, &Sample::bucket) - first;
      const std::int64_t parts = std::min(parts_for(first->bucket), count);
      for (std::int64_t part = 1; part < parts; ++part) splitters.push_back(first[part * count / parts]);
      first += count;
    }
    return splitters;
  }

  void split_at(const std::vector<Sample>& splitters) {
    std::vector<std::int64_t> sizes(sizes_.size() + splitters.size());
    reading_keys([&] {
      for (std::size_t tile = 0; tile < cuts_.size(); ++tile) {
        engine_.monitor().check();
        cuts_[tile] = with_splitters(tile, splitters);
        for (std::size_t part = 0; part < sizes.size(); ++part)
          sizes[part] += cuts_[tile][part + 1] - cuts_[tile][part];
      }
    });
    sizes_ = summed_over_ranks(engine_, sizes);
  }

  std::vector<std::uint32_t> with_splitters(std::size_t tile, const std::vector<Sample>& splitters) const {
    std::vector<std::uint32_t> cuts{0};
    cuts.reserve(cuts_[tile].size() + splitters.size());
    auto splitter = splitters.begin();
    for (std::int64_t bucket = 0; bucket < std::ssize(sizes_); ++bucket) {
      for (Interval rest = piece(tile, bucket); splitter != splitters.end() && splitter->bucket == bucket;
           ++splitter) {
        rest.begin = first_not_preceding(rest, [this, splitter](std::int64_t item) {
          return sample_at(splitter->bucket, item) < *splitter;
        });
        cuts.push_back(rest.begin - line_.own_tiles[tile].begin);
      }
      cuts.push_back(cuts_[tile][bucket + 1]);
    }
    return cuts;
  }

  /// A rank gets, for each tile, its number and then the cuts around that rank's buckets.
  std::vector<std::vector<std::uint32_t>> cuts_of_own_buckets() {
    std::vector<Message> messages;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      const Interval run = ranks_.dealer().run_of(rank, std::ssize(sizes_));
      std::vector<std::uint32_t> numbers;
      for (std::size_t tile = 0; tile < cuts_.size(); ++tile) {
        numbers.push_back(line_.own_tiles[tile].begin / line_.tile_items);
        numbers.insert(numbers.end(), cuts_[tile].begin() + run.begin, cuts_[tile].begin() + run.end + 1);
      }
      messages.push_back(message_of(numbers));
    }
    const Interval run = ranks_.own_run(std::ssize(sizes_));
    const std::int64_t length = run.end - run.begin + 2;
    std::vector<std::vector<std::uint32_t>> cuts(divide_up(line_.size, line_.tile_items));
    for (const Message& message : traded_with_ranks(engine_, std::move(messages))) {
      const auto numbers = items_in<std::uint32_t>(message);
      for (auto tile = numbers.begin(); tile != numbers.end(); tile += length)
        cuts[*tile].assign(tile + 1, tile + length);
    }
    return cuts;
  }

  Engine& engine_;
  const SortedLine& line_;
  Communicator ranks_;
  std::mt19937_64 random_;
  std::vector<std::int64_t> sizes_;  ///< Of the buckets, over all ranks.
  /// For each of this rank's tiles, where each bucket starts within it, and last where they end.
  std::vector<std::vector<std::uint32_t>> cuts_;
};

}  // namespace

std::vector<Interval> BucketPlan::pieces_of(std::int64_t bucket) const {
  std::vector<Interval> pieces;
  pieces.reserve(cuts.size());
  for (const std::vector<std::uint32_t>& of_tile : cuts) {
    const std::int64_t first = std::ssize(pieces) * tile_items;
    pieces.push_back({first + of_tile[bucket - first_own], first + of_tile[bucket - first_own + 1]});
  }
  return pieces;
}

BucketPlan plan_buckets(Engine& engine, const SortedLine& line) { return BucketPlanner(engine, line).run(); }

}  // namespace tilecl::detail
