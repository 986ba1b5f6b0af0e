// Times what one rank does to plan a pass of 32 tiles for each rank, without devices or a network.
//
//     tilecl-bench-planning [RANKS [FEWER_RANKS]]
//
// All the ranks first run once, as threads, and what some of them receive is recorded. Each of those then
// runs alone against its record, and is timed by its thread's CPU time.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "host/core/shape.hpp"
#include "host/driver/map_pass.hpp"
#include "host/passes/block_owners.hpp"
#include "host/passes/scan_plan.hpp"
#include "host/passes/splitters.hpp"
#include "tests/support/thread_ranks.hpp"

using namespace tilecl;
using namespace tilecl::detail;

namespace {

constexpr std::int64_t tiles_per_rank = 32;
constexpr std::int64_t width = 1 << 14;

/// What a rank has received, in order.
struct Record {
  Place place;
  std::vector<std::vector<Message>> replies;
  std::size_t played = 0;
};

/// It records what a live link gives, and without one plays that back.
class RecordedLink : public Link {
 public:
  RecordedLink(Record& record, std::unique_ptr<Link> live) : record_(record), live_(std::move(live)) {
    if (live_) record_.place = live_->place();
  }

  const Place& place() const override { return record_.place; }
  const Error* lost_contact() const override { return nullptr; }
  bool is_sending(std::optional<int> /*tag*/) override { return false; }

  void send(int rank, int tag, Message message) override {
    if (live_) live_->send(rank, tag, std::move(message));
  }
  std::optional<Arrival> receive(std::optional<int> rank, std::optional<int> tag) override {
    if (!rank) return std::nullopt;
    return Arrival{*rank, reply([&] { return std::vector<Message>{live_->receive(rank, tag)->message}; })[0]};
  }
  void start_vote(const Ballot& ballot) override {
    if (live_) live_->start_vote(ballot);
  }
  std::optional<Ballot> votes() override {
    Ballot all{};
    std::ranges::copy(reply([&] { return std::vector<Message>{message_of(*live_->votes())}; })[0],
                      std::as_writable_bytes(std::span(all)).begin());
    return all;
  }
  std::vector<Message> gather(Message message) override {
    return reply([&] { return live_->gather(std::move(message)); });
  }
  std::vector<Message> all_to_all(std::vector<Message> for_each_rank) override {
    return reply([&] { return live_->all_to_all(std::move(for_each_rank)); });
  }

 private:
  template <class Call>
  const std::vector<Message>& reply(Call call) {
    return live_ ? record_.replies.emplace_back(call()) : record_.replies.at(record_.played++);
  }

  Record& record_;
  std::unique_ptr<Link> live_;
};

/// Each pass does all but fetch items and launch kernels. It reads an array that the same kind of pass has
/// made.
class Passes {
 public:
  explicit Passes(std::unique_ptr<Link> link)
      : place_(link->place()),
        engine_(support::planning_engine(std::move(link))),
        tile_items_(engine_->plan().chunk_items(DType::float32)),
        size_(place_.size * tiles_per_rank * tile_items_),
        x_(new_storage()) {
    map();
  }

  void map() { x_ = mapped({size_}, {0, {1}}); }
  void shifted_map() { mapped({size_ - 1}, {1, {1}}); }
  void reversed_map() { mapped({size_}, {size_ - 1, {-1}}); }

  /// It is `u[1:-1, 1:-1] = u[2:, 1:-1]`.
  void slices() {
    const Expression items =
        Expression::load({size_ / width - 2, width - 2}, {x_, {2 * width + 1, {width, 1}}});
    x_ = std::make_shared<Storage>(*x_);
    write({items, map_domain(items, {width + 1, {width, 1}}), x_});
  }

  void sum() {
    const PackWork work = in_c_order(stored({size_}, x_));
    with_communicator(*engine_, [&](const Communicator& communicator) {
      TileWalk walk(*engine_, communicator, work);
      walk.turns().walk_own(walk.tiler(), walk.deal().value(), [&](const Box& box) { walk.owner_of(box); });
    });
    summed_over_ranks(*engine_, {1});
  }

  void scan() {
    const PackWork work = in_c_order(stored({size_}, x_), new_storage());
    with_communicator(*engine_, [&](const Communicator& communicator) {
      TileWalk walk(*engine_, communicator, work);
      const ScanPlan plan = plan_scan(communicator, walk, {size_}, 0);
      communicator.messenger().vote();
      prefixes_of(communicator.messenger(), plan.chains[0], {plan.pieces.size(), Message(sizeof(float))},
                  widest_fan, [](std::vector<Message>& /*states*/) {});
      for (const std::vector<Box>& piece : plan.pieces) {
        for (const Box& box : piece) claim(*work.target, box);
      }
    });
    x_ = work.target;
  }

  void stencil() {
    const std::int64_t rows = size_ / width;
    const BlockCut cut{0, 1, Partition::in_steps(rows, tile_items_ / width - 2)};
    const Array grid = make_array(engine_, stored({rows, width}, x_));
    const std::array results{new_storage(), new_storage()};
    with_communicator_if_pure(*engine_, [&](const Communicator& communicator) {
      for (const std::int64_t block : own_blocks(communicator, grid, cut, results)) {
        const auto [first, end] = cut.cores.scaled(width)[block];
        const Interval read{std::max<std::int64_t>(first - width, 0), std::min(end + width, size_)};
        if (x_->distribution().lacks(read))
          x_->distribution().split_at_holders({read.begin, {{read.end - read.begin, 1}}});
        claim(*results[1], {{first}, {end - first}});
      }
    });
    on_any_rank(*engine_, {false, true});
    x_ = results[1];
  }

  /// Every tile has keys from the whole range, which a formula gives.
  void sort() {
    const Deal& deal = *x_->distribution().deal();
    SortedLine line{size_, tile_items_, {}, [this](std::int64_t item) {
                      constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
                      return static_cast<std::uint64_t>(item & (tile_items_ - 1)) << 16 | item * golden >> 48;
                    }};
    for (const std::int64_t tile : deal.parts_of(place_.rank)) line.own_tiles.push_back(deal.parts[tile]);
    plan_buckets(*engine_, line);
  }

 private:
  std::shared_ptr<Storage> new_storage() const {
    return std::make_shared<Storage>(engine_, DType::float32, size_);
  }
  std::shared_ptr<Storage> mapped(const Shape& shape, const Layout& layout) {
    const auto target = std::make_shared<Storage>(engine_, DType::float32, count_items(shape));
    write(in_c_order(Expression::load(shape, {x_, layout}), target));
    return target;
  }

  void write(const PackWork& work) {
    with_communicator(*engine_, [&](const Communicator& communicator) {
      TileWalk walk(*engine_, communicator, work);
      const auto visit = [&](const Box& box) {
        if (walk.owner_of(box).rank != communicator.rank()) return;
        const Span span = span_of(work.domain.layouts.back(), box);
        claim(*work.target, {{span.low}, {span.high + 1 - span.low}});
      };
      const std::optional<Ownership> owners = walk.deal();
      owners ? walk.turns().walk_own(walk.tiler(), *owners, visit) : walk.walk(visit);
    });
  }

  static void claim(Storage& storage, const Box& box) {
    storage.distribution().claim(Region{box.first[0], {{box.extents[0], 1}}});
  }

  Place place_;
  std::shared_ptr<Engine> engine_;
  std::int64_t tile_items_;
  std::int64_t size_;
  std::shared_ptr<Storage> x_;
};

using Pass = void (Passes::*)();

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double median_seconds(Record& record, Pass pass) {
  Passes passes(std::make_unique<RecordedLink>(record, nullptr));
  const std::size_t start = record.played;
  std::vector<double> times;
  for (const double end = thread_seconds() + 0.1; times.size() < 5 || thread_seconds() < end;) {
    record.played = start;
    const double before = thread_seconds();
    (passes.*pass)();
    times.push_back(thread_seconds() - before);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Of the slowest of four ranks. The first has the most to do in a tree.
double seconds_for(int ranks, Pass pass) {
  std::map<int, Record> records;
  for (const int rank : {0, 1, ranks / 2, ranks - 1}) records[rank];
  support::on_thread_ranks(ranks, [&](std::unique_ptr<Link> link) {
    if (const auto found = records.find(link->place().rank); found != records.end())
      link = std::make_unique<RecordedLink>(found->second, std::move(link));
    (Passes(std::move(link)).*pass)();
  });
  double slowest = 0;
  for (auto& [rank, record] : records) slowest = std::max(slowest, median_seconds(record, pass));
  return slowest;
}

void report(std::string_view name, Pass pass, int ranks) {
  constexpr int few = 8;
  const double of_few = seconds_for(few, pass);
  const double of_many = seconds_for(ranks, pass);
  fmt::print("{:8} {} ranks: {:.1f} us; {} ranks: {:.1f} us; {:.2f} x\n", name, few, 1e6 * of_few, ranks,
             1e6 * of_many, of_many / of_few);
}

}  // namespace

int main(int count, char** arguments) try {
  const auto ranks_at = [&](int place, int otherwise) {
    return count > place ? std::max(std::stoi(arguments[place]), 2) : otherwise;
  };
  report("map", &Passes::map, ranks_at(1, 1024));
  report("sum", &Passes::sum, ranks_at(1, 1024));
  report("scan", &Passes::scan, ranks_at(1, 1024));
  report("stencil", &Passes::stencil, ranks_at(1, 1024));
  report("shifted", &Passes::shifted_map, ranks_at(1, 1024));
  report("slices", &Passes::slices, ranks_at(1, 1024));
  // Each rank's work on these grows with the ranks, and this one process has to do that of all.
  report("reversed", &Passes::reversed_map, ranks_at(2, 256));
  report("sort", &Passes::sort, ranks_at(2, 256));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
