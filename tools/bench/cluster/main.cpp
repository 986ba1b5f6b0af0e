// Times tilecl on 1, 2, 4, ... of the ranks that mpirun has started, beside bare MPI loops, and counts what
// it sends and holds. Its one argument halves the data that many times.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <random>
#include <thread>
#include <tilecl/mpi.hpp>
#include <tilecl/tilecl.hpp>

namespace {

using tilecl::Array;

void expect(bool is_right, const char* work) {
  if (!is_right) throw std::runtime_error(fmt::format("{} is wrong", work));
}

class Group {
 public:
  Group(MPI_Comm communicator, std::int64_t items)
      : communicator_(communicator),
        cluster_(tilecl::cluster_of(communicator)),
        context_({.cluster = cluster_}),
        items_(items) {}

  /// Seconds for each case, by tilecl and by a bare loop.
  std::map<std::string, std::pair<double, double>> times() const {
    const Array x = uniform(context_, {items_}).eval();
    const Array y = uniform(context_, {items_}).eval();
    std::minstd_rand random(cluster_.rank() + 1);
    const auto draw = [&] { return static_cast<float>(random()) * 0x1p-31F; };
    std::vector<float> own(2 * items_ / cluster_.size());
    std::ranges::generate(own, draw);
    const auto pair_at = [&](std::int64_t at) {
      return std::sqrt(own[2 * at] * own[2 * at] + own[2 * at + 1] * own[2 * at + 1]);
    };
    const auto is_inside = [](const auto& a, const auto& b) { return a * a + b * b < 1; };

    constexpr double mean_length = 0.7652;
    constexpr double quarter_disc = 0.7854;
    return {{"fused",
             {median_time(mean_length, [&] { return sum(sqrt(x * x + y * y)).item<double>(); }),
              median_time(mean_length, [&] { return bare_sum(pair_at); })}},
            {"monte-carlo",
             {median_time(quarter_disc,
                          [&] {
                            return sum(is_inside(uniform(context_, {items_}), uniform(context_, {items_})))
                                .item<double>();
                          }),
              median_time(quarter_disc, [&] {
                return bare_sum([&](std::int64_t) { return is_inside(draw(), draw()); });
              })}}};
  }

  /// Call it first in a process, whose peak of memory never falls.
  void print_memory() const {
    const auto peak_after = [&](std::int64_t items) {
      const Array x = uniform(context_, {items}).eval();
      const Array y = (x * 2).eval();
      expect(all(y >= x).item<bool>(), "a product");
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      auto bytes = static_cast<double>(usage.ru_maxrss) * 1024;
      MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, communicator_);
      return bytes;
    };
    const double constant = peak_after(1024);
    const double share = 8.0 * static_cast<double>(items_) / cluster_.size();
    print(fmt::format("memory: {:.2f} x a rank's share of {:.0f} MB, plus {:.0f} MB",
                      (peak_after(items_) - constant) / share, share / 1e6, constant / 1e6));
  }

  void print_traffic() const {
    const Array keys = random_bits(context_, {items_ / 4}).eval();
    const Array tenth = random_bits(context_, {items_ / 40}).eval();
    print(fmt::format("sum: {} bytes sent, and {} for a tenth of the data", sent_by([&] { sum(keys); }),
                      sent_by([&] { sum(tenth); })));

    Array sorted = keys;
    const double share =
        static_cast<double>(sent_by([&] { sorted = sort(keys); })) / static_cast<double>(items_);
    expect(all(sorted[tilecl::Slice{1}] >= sorted[tilecl::Slice{0, -1}]).item<bool>() &&
               (sum(sorted) == sum(keys)).item<bool>(),
           "the sort");
    print(fmt::format("sort: {:.3f} x the data sent", share));
    print_stencil_traffic();
    const Array few = arange(context_, 1000).eval();
    const auto small_sum = [&] { return sum(few).item<double>() / 499500 * static_cast<double>(items_); };
    print(fmt::format("small-sum: {:.0f} us", 1e6 * median_time(1, small_sum)));
  }

  void print(const std::string& line) const {
    if (cluster_.rank() == 0) fmt::print("{} ranks, {}\n", cluster_.size(), line);
  }

 private:
  void print_stencil_traffic() const {
    constexpr std::int64_t width = 4096;
    const tilecl::Kernel shift = tilecl::Program::from_text(context_, R"(
        kernel void shift(global const int* from, global int* to, int width) {
          const int at = get_global_id(0);
          to[at] = at < width ? 0 : from[at - width] + 1;
        })")
                                     .kernel("shift");
    Array grid =
        zeros(context_, {std::max<std::int64_t>(items_ / 4 / width, 3), width}, tilecl::DType::int32);
    const auto step = [&] {
      Array next = zeros_like(grid);
      tilecl::for_each_block({{grid, next}, 1},
                             [&](std::int64_t) { shift({.global = {grid.size()}}, grid, next, width); });
      grid = next;
    };
    step();
    const std::uint64_t bytes = sent_by(step);
    expect(all(grid[tilecl::Slice{2}] == 2).item<bool>(), "the stencil");
    print(fmt::format("stencil: {} bytes sent in a step, for halos of {}", bytes,
                      2 * (cluster_.size() - 1) * width * 4));
  }

  template <class Item>
  double bare_sum(Item item) const {
    double total = 0;
    for (std::int64_t at = items_ / cluster_.size(); at-- > 0;) total += item(at);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, communicator_);
    return total;
  }

  template <class Sum>
  double median_time(double mean, Sum sum) const {
    std::vector<double> times(7);
    for (double& time : times) {
      MPI_Barrier(communicator_);
      const double start = MPI_Wtime();
      const double total = sum();
      time = MPI_Wtime() - start;
      expect(std::abs(total / static_cast<double>(items_) - mean) < 0.01, "a sum");
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  template <class Work>
  std::uint64_t sent_by(Work work) const {
    const std::uint64_t before = context_.statistics().sent_bytes;
    work();
    std::uint64_t bytes = context_.statistics().sent_bytes - before;
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_SUM, communicator_);
    return bytes;
  }

  MPI_Comm communicator_;
  tilecl::Cluster cluster_;
  tilecl::Context context_;
  std::int64_t items_;
};

/// MPI's own barrier would keep an idle rank's core busy.
void sleep_until_all_are_here() {
  MPI_Request request{};
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_done = 0; is_done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

void measure(std::int64_t items) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  {
    const Group all(MPI_COMM_WORLD, items);
    all.print_memory();
    all.print_traffic();
  }
  std::map<std::string, std::pair<double, double>> alone;
  for (int count = 1; count <= size; count *= 2) {
    MPI_Comm part{};
    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : 1, rank, &part);
    if (rank < count) {
      const Group group(part, items);
      for (const auto& [name, times] : group.times()) {
        const auto [own, bare] = alone.try_emplace(name, times).first->second;
        group.print(fmt::format("{}: {:.1f} ms, {:.0f}% efficient; a bare loop {:.1f} ms, {:.0f}%", name,
                                1e3 * times.first, 100 * own / times.first / count, 1e3 * times.second,
                                100 * bare / times.second / count));
      }
    }
    sleep_until_all_are_here();
    MPI_Comm_free(&part);
  }
}

}  // namespace

int main(int count, char** arguments) {
  int level = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &level);
  try {
    measure(std::int64_t{1} << (28 - (count > 1 ? std::clamp(std::stoi(arguments[1]), 0, 12) : 0)));
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
