#include <algorithm>
#include <cmath>
#include <map>

#include "suite.hpp"

// Fused expressions and reductions on data that is already on the device.
namespace bench {
namespace {

using tilecl::Array;
using tilecl::Context;

class CoreCases {
 public:
  explicit CoreCases(Suite& suite)
      : suite_(suite),
        count_(std::int64_t{1} << (28 - suite.settings().shrink)),
        x_(random_floats(count_, 1)),
        y_(random_floats(count_, 2)) {}

  void run() {
    suite_.measure("copy", 2 * bytes(), {}, {},
                   suite_.peers({Work::copy, &x_}, {count_, [&](std::int64_t at) { return x_[at]; }}));
    whole_reductions();
    fused_reductions();
    maps();
    table_sums("rows", "columns", 200000 >> suite_.settings().shrink, 2000);
    table_sums("short-rows", "few-columns", count_ / 4, 4);
    small_sum();
  }

 private:
  double bytes() const { return static_cast<double>(count_) * sizeof(float); }

  Array uploaded(const Context& context, const Floats& items) const {
    const std::pair key(&context, &items);
    if (!arrays_.contains(key)) arrays_.emplace(key, tilecl::array(context, items));
    return arrays_.at(key);
  }

  /// tilecl's side of a case that reads x, or x and y.
  Suite::MakeRunner of_x(Runner (*finish)(std::function<Array()>),
                         const std::function<Array(const Array&)>& compute) const {
    return [=, this](const Context& context) {
      return finish([=, x = uploaded(context, x_)] { return compute(x); });
    };
  }
  Suite::MakeRunner of_both(Runner (*finish)(std::function<Array()>),
                            Array (*compute)(const Array&, const Array&)) const {
    return [=, this](const Context& context) {
      return finish([=, x = uploaded(context, x_), y = uploaded(context, y_)] { return compute(x, y); });
    };
  }

  void whole_reductions() {
    const double sum_of_x = total(count_, [&](std::int64_t at) { return x_[at]; });
    const auto sum_peers = [&] { return suite_.peers({Work::sum, &x_}, one(sum_of_x, peer_rounding)); };
    const auto largest = std::ranges::max_element(x_);
    if (suite_.wants("sum")) {
      suite_.measure("sum", bytes(), of_x(to_host, [](const Array& x) { return sum(x); }), one(sum_of_x),
                     sum_peers());
    }
    if (suite_.wants("max")) {
      suite_.measure("max", bytes(), of_x(to_host, [](const Array& x) { return max(x); }), one(*largest, 0),
                     suite_.peers({Work::max, &x_}, one(*largest, 0)));
    }
    if (suite_.wants("argmax")) {
      const Expected position{2, [&](std::int64_t at) { return halves(largest - x_.begin())[at]; }};
      const auto ours = [&](const Context& context) {
        const auto found = std::make_shared<std::int64_t>();
        return Runner{{},
                      [=, x = uploaded(context, x_)] { *found = argmax(x).item<std::int64_t>(); },
                      [=] { return halves(*found); }};
      };
      suite_.measure("argmax", bytes(), ours, position, suite_.peers({Work::argmax, &x_}, position));
    }
    if (suite_.wants("var")) {
      const double mean = sum_of_x / static_cast<double>(count_);
      const double squares =
          total(count_, [&](std::int64_t at) { return (x_[at] - mean) * (x_[at] - mean); });
      suite_.measure("var", bytes(), of_x(to_host, [](const Array& x) { return var(x); }),
                     one(squares / static_cast<double>(count_)), as("sum", sum_peers()));
    }
  }

  /// Marks peers that do other work of the same size.
  static std::vector<Contender> as(const std::string& work, std::vector<Contender> peers) {
    for (Contender& peer : peers) peer.runner.name += "'s " + work;
    return peers;
  }

  void fused_reductions() {
    const double products = total(count_, [&](std::int64_t at) { return double{x_[at]} * y_[at]; });
    const auto dot_peers = [&] { return suite_.peers({Work::dot, &x_, &y_}, one(products, peer_rounding)); };
    if (suite_.wants("dot"))
      suite_.measure("dot", 2 * bytes(), of_both(to_host, tilecl::dot), one(products), dot_peers());
    if (!suite_.wants("fused")) return;
    const double lengths = total(count_, [&](std::int64_t at) {
      return std::sqrt(double{x_[at]} * x_[at] + double{y_[at]} * y_[at]);
    });
    std::vector<Contender> peers = as("dot", dot_peers());
    std::ranges::move(suite_.peers({Work::hypot_sum, &x_, &y_}, one(lengths, peer_rounding)),
                      std::back_inserter(peers));
    suite_.measure("fused", 2 * bytes(),
                   of_both(to_host, [](const Array& x, const Array& y) { return sum(sqrt(x * x + y * y)); }),
                   one(lengths), peers);
  }

  void maps() {
    if (suite_.wants("axpy")) {
      suite_.measure("axpy", 3 * bytes(),
                     of_both(on_device, [](const Array& x, const Array& y) { return 2.5 * x + y; }),
                     {count_, [&](std::int64_t at) { return static_cast<float>(2.5 * x_[at]) + y_[at]; }});
    }
    const std::int64_t height = 16384 >> (suite_.settings().shrink + 1) / 2;
    const std::int64_t width = count_ / height;
    if (suite_.wants("transpose")) {
      suite_.measure("transpose", 2 * bytes(),
                     of_x(on_device,
                          [=](const Array& x) {
                            return transpose(reshape(x, {height, width}));
                          }),
                     {count_, [&](std::int64_t at) { return x_[at % height * width + at / height]; }});
    }
    if (!suite_.wants("block-means")) return;
    const auto block_mean = [&](std::int64_t block) {
      const std::int64_t corner = block / (width / 4) * 4 * width + block % (width / 4) * 4;
      double sum = 0;
      for (std::int64_t at = 0; at < 16; ++at) sum += x_[corner + at / 4 * width + at % 4];
      return sum / 16;
    };
    suite_.measure("block-means", bytes() * 17 / 16,
                   of_x(on_device,
                        [=](const Array& x) {
                          return mean(reshape(x, {height / 4, 4, width / 4, 4}), {.axis = {1, 3}});
                        }),
                   {count_ / 16, block_mean, rounding});
  }

  void table_sums(const std::string& by_rows, const std::string& by_columns, std::int64_t rows,
                  std::int64_t columns) {
    if (!suite_.wants(by_rows) && !suite_.wants(by_columns)) return;
    const Floats table = random_floats(rows * columns, 3);
    const auto along = [&](int axis) {
      return [&, axis](const Context& context) {
        return on_device(
            [axis, x = tilecl::array(context, table, {rows, columns})] { return sum(x, {.axis = axis}); });
      };
    };
    const auto sums = [&](std::int64_t count, std::int64_t stride, std::int64_t length, std::int64_t step) {
      const auto item = [=, &table](std::int64_t output) {
        double sum = 0;
        for (std::int64_t at = 0; at < length; ++at) sum += table[output * stride + at * step];
        return sum;
      };
      return Expected{count, item, rounding};
    };
    const auto moved = [&](std::int64_t outputs) {
      return static_cast<double>(rows * columns + outputs) * sizeof(float);
    };
    if (suite_.wants(by_rows)) {
      const Expected expected = sums(rows, columns, columns, 1);
      const Offsets offsets = even_offsets(rows * columns, columns);
      suite_.measure(
          by_rows, moved(rows), along(1), expected,
          columns > 16
              ? suite_.peers({.work = Work::segment_sums, .x = &table, .offsets = &offsets}, expected)
              : std::vector<Contender>{});
    }
    if (suite_.wants(by_columns))
      suite_.measure(by_columns, moved(columns), along(0), sums(columns, 1, rows, columns));
  }

  void small_sum() {
    if (!suite_.wants("small-sum")) return;
    const Floats few = random_floats(1000, 4);
    const Expected expected = one(total(1000, [&](std::int64_t at) { return few[at]; }));
    const auto ours = [&](const Context& context) {
      return to_host([x = tilecl::array(context, few)] { return sum(x); });
    };
    suite_.measure("small-sum", 4000, ours, expected, suite_.peers({Work::small_sum, &few}, expected));
  }

  Suite& suite_;
  std::int64_t count_;
  Floats x_;
  Floats y_;
  mutable std::map<std::pair<const Context*, const Floats*>, Array> arrays_;
};

}  // namespace

void measure_core(Suite& suite) { CoreCases(suite).run(); }

}  // namespace bench
