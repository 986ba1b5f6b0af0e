#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <random>

#include "suite.hpp"

// Data that passes the device's memory or one allocation, and several devices.
namespace bench {
namespace {

using tilecl::Array;
using tilecl::Context;

class StreamingCases {
 public:
  explicit StreamingCases(Suite& suite)
      : suite_(suite), count_(std::int64_t{1} << (32 - suite.settings().shrink)) {}

  void run() {
    from_memory();
    from_file();
    blocks();
    ten_times();
    routed();
    allocations();
    all_devices();
  }

 private:
  /// Made on first use, and by all threads: there are 16 GiB of them.
  std::span<const float> items(std::int64_t count) {
    if (!items_) {
      items_ = std::make_unique_for_overwrite<float[]>(count_);
      fill_randomly({items_.get(), static_cast<std::size_t>(count_)}, 5);
    }
    return {items_.get(), static_cast<std::size_t>(count)};
  }

  Expected sum_of(std::int64_t count) {
    return one(total(count, [x = items(count)](std::int64_t at) { return x[at]; }));
  }

  static double bytes(std::int64_t count) { return static_cast<double>(count) * sizeof(float); }
  /// A limit that is `divisor` times smaller than the data.
  std::string limit(const char* name, std::int64_t divisor) const {
    return fmt::format("{}={}", name, count_ * 4 / divisor);
  }

  static Runner summing(const Array& x, std::string name = {}) {
    Runner runner = to_host([x] { return sum(x); });
    runner.name = std::move(name);
    return runner;
  }

  /// Uploads from pinned memory just the bytes that a repeated sum of x does, since a part of x stays
  /// resident.
  std::vector<Contender> link_peers(const Array& x) {
    sum(x).item<float>();
    const std::uint64_t before = x.context().statistics().uploaded_bytes;
    sum(x).item<float>();
    const std::span<const float> start = items(count_ / 64);
    piece_.assign(start.begin(), start.end());
    const Task task{
        .work = Work::upload, .x = &piece_, .bytes = x.context().statistics().uploaded_bytes - before};
    if (task.bytes == 0) return {};
    return suite_.peers(task, {std::ssize(piece_), [this](std::int64_t at) { return piece_[at]; }});
  }

  void from_memory() {
    if (!suite_.wants("stream-sum") && !suite_.wants("stream-map")) return;
    const std::vector<Context> contexts = suite_.contexts(limit("memory", 8));
    std::vector<Array> arrays;
    arrays.reserve(contexts.size());
    for (const Context& context : contexts) arrays.push_back(tilecl::array(context, items(count_)));
    const auto x_of = [&](const Context& context) { return arrays[&context - contexts.data()]; };
    const Expected expected = sum_of(count_);
    if (suite_.wants("stream-sum")) {
      suite_.measure(
          contexts, "stream-sum", bytes(count_),
          [&](const Context& context) { return summing(x_of(context)); }, expected, link_peers(arrays[0]));
    }
    if (!suite_.wants("stream-map")) return;
    const auto room = std::make_unique_for_overwrite<float[]>(count_);
    const std::span z(room.get(), count_);
    const auto mapping = [&](const Context& context) {
      const auto run = [z, x = x_of(context)] { (2.5 * x + 1).read(z); };
      const auto count_wrong = [&, run] {
        // The runners share z, so each writes it once more.
        z.front() = z.back() = 0;
        run();
        return Floats{static_cast<float>(total(count_, [&](std::int64_t at) {
          return z[at] == static_cast<float>(2.5 * items_[at]) + 1 ? 0 : 1;
        }))};
      };
      return Runner{{}, run, count_wrong};
    };
    suite_.measure(contexts, "stream-map", 2 * bytes(count_), mapping, one(0),
                   {{summing(arrays[0], "tilecl's stream-sum"), expected}});
  }

  void from_file() {
    if (!suite_.wants("stream-file")) return;
    const std::vector<Context> contexts = suite_.contexts(limit("memory", 8));
    const auto path = std::filesystem::temp_directory_path() / fmt::format("tilecl-bench-{}.npy", getpid());
    save(tilecl::array(contexts[0], items(count_)), path);
    // The file stays cached, and the disk is idle while it is read.
    sync();
    std::vector<Array> arrays;
    arrays.reserve(contexts.size());
    for (const Context& context : contexts) arrays.push_back(load(context, path));
    std::filesystem::remove(path);
    suite_.measure(
        contexts, "stream-file", bytes(count_),
        [&](const Context& context) { return summing(arrays[&context - contexts.data()]); }, sum_of(count_),
        link_peers(arrays[0]));
  }

  /// Both sides keep their result, which goes to new memory on the host.
  void blocks() {
    if (!suite_.wants("blocks")) return;
    constexpr const char* source = R"(
        kernel void smooth(global const float* x, global float* out, int count) {
          const int at = get_global_id(0);
          if (at < count) out[at] = x[max(at - 1, 0)] + x[at] + x[min(at + 1, count - 1)];
        })";
    const std::vector<Context> contexts = suite_.contexts(limit("memory", 8));
    const std::span<const float> x = items(count_);
    std::vector<Array> arrays;
    arrays.reserve(contexts.size());
    for (const Context& context : contexts) arrays.push_back(tilecl::array(context, x));
    // One result at a time, for the host's memory; a sample of it, across all the blocks, is checked.
    constexpr std::int64_t spacing = 1021;
    const auto result = std::make_shared<std::optional<Array>>();
    const auto keeping = [&](std::string name, const std::function<Array()>& compute) {
      const auto run = [=] {
        result->reset();
        result->emplace(compute()).context().finish();
      };
      return Runner{std::move(name), run, [=] {
                      run();
                      return (**result)[tilecl::Slice{1, -1, spacing}].to_vector<float>();
                    }};
    };
    const auto sample = [&](const std::function<double(std::int64_t)>& item) {
      return Expected{(count_ - 3) / spacing + 1, [=](std::int64_t at) { return item(at * spacing + 1); },
                      rounding};
    };
    const auto smoothing = [&](const Context& context) {
      return keeping({}, [smooth = tilecl::Program::from_text(context, source).kernel("smooth"),
                          whole = arrays[&context - contexts.data()]] {
        Array in = whole;
        Array out = zeros_like(in);
        tilecl::for_each_block({{in, out}, 1}, [&](std::int64_t /*start*/) {
          smooth({{(in.size() + 255) / 256 * 256}, {256}}, in, out, in.size());
        });
        return out;
      });
    };
    suite_.measure(contexts, "blocks", 2 * bytes(count_), smoothing,
                   sample([=](std::int64_t at) { return x[at - 1] + x[at] + x[at + 1]; }),
                   {{keeping("tilecl's a*x + 1", [&] { return (2.5 * arrays[0] + 1).eval(); }),
                     sample([=](std::int64_t at) { return 2.5 * x[at] + 1; })}});
  }

  /// With so little memory that next to nothing of either size stays resident.
  void ten_times() {
    if (!suite_.wants("ten-times")) return;
    const auto with = [&](const Context& context, std::int64_t count) {
      return summing(tilecl::array(context, items(count)), "tilecl on a tenth");
    };
    const std::string memory = limit("memory", 128);
    suite_.measure(suite_.contexts(memory), "ten-times", bytes(count_),
                   [&](const Context& context) { return with(context, count_); }, sum_of(count_),
                   {{with(suite_.contexts(memory)[0], count_ / 10), sum_of(count_ / 10)}});
  }

  enum class Routed { gather, scatter, bincount };

  /// Random indexes into a table of as many items.
  Contender routing(const Context& context, Routed work, std::int64_t count) {
    const std::span<const float> values = items(count);
    std::vector<std::int64_t> indexes(count);
    std::ranges::generate(indexes, [count, random = std::mt19937(9)]() mutable { return random() % count; });
    const auto answer = std::make_shared<Floats>(count);
    for (std::int64_t at = 0; at < count; ++at) {
      if (work == Routed::gather) (*answer)[at] = values[indexes[at]];
      if (work == Routed::scatter) (*answer)[indexes[at]] = values[at];
      if (work == Routed::bincount) ++(*answer)[indexes[at]];
    }
    Runner runner = on_device([=, x = tilecl::array(context, values), p = tilecl::array(context, indexes)] {
      if (work == Routed::gather) return x[p];
      if (work == Routed::bincount) return bincount(p, {.minlength = count});
      Array target = zeros_like(x);
      target.assign({p}, x);
      return target;
    });
    runner.name = "tilecl on a tenth";
    return {runner, {count, [answer](std::int64_t at) { return (*answer)[at]; }}};
  }

  /// Even a tenth of the table does not stay on the device.
  void routed() {
    const std::int64_t count = count_ / 32;
    for (const auto& [name, work] : {std::pair{"routed-gather", Routed::gather},
                                     {"routed-scatter", Routed::scatter},
                                     {"routed-bincount", Routed::bincount}}) {
      if (!suite_.wants(name)) continue;
      const std::vector<Context> contexts = suite_.contexts(limit("memory", 256));
      std::vector<Contender> ours;
      ours.reserve(contexts.size());
      for (const Context& context : contexts) ours.push_back(routing(context, work, count));
      suite_.measure(contexts, name, 4 * bytes(count),
                     [&](const Context& context) { return ours[&context - contexts.data()].runner; },
                     ours[0].expected, {routing(contexts[0], work, count / 10)});
    }
  }

  /// A quarter of the data is the most that tilecl puts in one allocation.
  void allocations() {
    if (!suite_.wants("allocations")) return;
    const std::int64_t count = count_ / 4;
    const auto with = [&](const Context& context) {
      return summing(tilecl::array(context, items(count)), "tilecl in one allocation");
    };
    suite_.measure(suite_.contexts(limit("alloc", 4 * 64)), "allocations", bytes(count), with, sum_of(count),
                   {{with(suite_.contexts("")[0]), sum_of(count)}});
  }

  void all_devices() {
    for (const bool streams : {false, true}) {
      const char* name = streams ? "all-streamed" : "all-resident";
      if (!suite_.wants(name)) continue;
      const std::string limits = streams ? limit("memory", 8) : "";
      const auto with = [&](const Context& context) {
        return summing(tilecl::array(context, items(count_)), "tilecl on one device");
      };
      suite_.measure(suite_.contexts(limits, "all"), name, bytes(count_), with, sum_of(count_),
                     {{with(suite_.contexts(limits)[0]), sum_of(count_)}});
    }
  }

  Suite& suite_;
  std::int64_t count_;
  std::unique_ptr<float[]> items_;
  Floats piece_;
};

}  // namespace

void measure_streaming(Suite& suite) { StreamingCases(suite).run(); }

}  // namespace bench
