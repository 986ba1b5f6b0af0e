#include <numbers>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Every kernel in its GPU shape, on little enough data for Oclgrind's race detector (tools/check-races).
using namespace tilecl;
using support::check_items;
using support::Reference;

TEST_CASE("each kernel, on rows that fill no pack or group") {
  for (const char* limits : {"group=32", "group=8,alloc=2KiB,launch_groups=3"}) {
    const Context& on = support::context(limits, "gpu,fold_least_steps=1");
    for (const std::int64_t width : {36, 37}) {
      constexpr std::int64_t height = 70;
      const auto item = [&](std::int64_t row, std::int64_t column) {
        return static_cast<double>(row * width + column);
      };
      const Array x = Reference::generate({height, width}, [&](const auto& at) {
                        return item(at[0], at[1]);
                      }).on(on, DType::float32);
      const auto count = static_cast<double>(x.size());

      check_items((x - x[0]).eval(),
                  Reference::generate(x.shape(), [&](const auto& at) { return item(at[0], 0); }));
      check_items(transpose(x).eval(),
                  Reference::generate({width, height}, [&](const auto& at) { return item(at[1], at[0]); }));
      check_items(max(x, {0}),
                  Reference::generate({width}, [&](const auto& at) { return item(height - 1, at[0]); }));
      check_items(
          mean(x, {1}),
          Reference::generate({height},
                              [&](const auto& at) { return (item(at[0], 0) + item(at[0], width - 1)) / 2; }),
          1e-6);
      check_items(sum(x, {.exact = true}), {{}, {count * (count - 1) / 2}});
      check_items(var(x), {{}, {(count * count - 1) / 12}}, 1e-6);
      check_items(argmax(transpose(x)), {{}, {count - 1}});
      check_items(reduce(x, {"b < 0 ? a : b", "-1"}), {{}, {count - 1}});
    }
  }
}

TEST_CASE("each kernel that shares loads, with patches that overlap at the edges") {
  const Context& on = support::context(
      "group=32", "gpu,patch_least_items=1,window_items=6,pair_items=16,serial_code=64,fold_columns=16");
  const auto table = [&](std::int64_t rows, std::int64_t columns) {
    return Reference::generate({rows, columns}, [](const auto& at) { return 3 * at[0] + at[1]; })
        .on(on, DType::float32);
  };
  const auto check_plane = [](const Array& x, double down, double across, double first) {
    check_items(x, Reference::generate(x.shape(), [=](const auto& at) {
                  return down * static_cast<double>(at[0]) + across * static_cast<double>(at[1]) + first;
                }));
  };
  const Array x = table(69, 69);
  check_plane(x[{Slice{2}, Slice{1}}] + x[{Slice{0, -2}, Slice{0, -1}}], 6, 2, 7);
  check_plane(x + transpose(x), 4, 4, 0);
  check_plane(max(sliding_window_view(pad(x, {{0, 4}}, {PadMode::edge}), {5, 4}),
                  {{2, 3}})[{Slice{0, 60}, Slice{0, 60}}],
              3, 1, 15);
  check_plane(max(sliding_window_view(table(2, 2100), {20}, 1), {2}), 3, 1, 19);
  const Array lists = table(67, 17);
  const auto gaps = [&] { return max(lists[{Slice{}, NewAxis{}}] - lists, {2}); };
  check_plane(gaps(), 3, -3, 0);
  const Array least = min(gaps(), {1, true});
  check_plane(least, 3, 0, -198);
  const Array wide = table(259, 259);
  check_plane(max(wide + transpose(wide), {0, true}), 0, 4, 1032);
}

TEST_CASE("each kernel of selection, exact sums and small systems") {
  const Context& on = support::context("group=32", "gpu");
  const Array keys =
      Reference::generate({8, 8200}, [](const auto& at) { return at[1] * 7 % 8200; }).on(on, DType::int32);
  check_items(top_k(keys, 2).first[0], {{2}, {8199, 8198}});
  check_items(median(keys, {1}), Reference::generate({8}, [](const auto&) { return 4099.5; }));
  check_items(bincount(keys[0], {keys[1] + 0.5})[Slice{0, 2}], {{2}, {0.5, 1.5}});
  const Array matrices = full(on, {35, 2, 2}, reshape(array(on, std::vector<float>{4, 2, 2, 2}), {2, 2}));
  check_items(inv(matrices)[34], {{2, 2}, {0.5, -0.5, -0.5, 1}});
  check_items(cholesky(matrices)[34], {{2, 2}, {2, 0, 1, 1}});
}

TEST_CASE("each kernel of scans, selection, bins and segments") {
  constexpr std::int64_t size = 1203;
  const Reference ids = Reference::generate({size}, [](const auto& at) { return at[0] % 3; });
  for (const char* limits : {"group=8", "group=4,alloc=2KiB,local=1KiB,vendor_paths=off"}) {
    const Context& on = support::context(limits, "gpu,fold_least_steps=1,look_back=1,scan_steps=2");
    const Array x = ids.on(on, DType::int32);
    const Array table = reshape(x[Slice{3}], {100, 12});
    check_items(cumsum(x)[Slice{2, {}, 3}],
                Reference::generate({size / 3}, [](const auto& at) { return 3 * at[0] + 3; }));
    check_items(cumsum(table, {0})[-1],
                Reference::generate({12}, [](const auto& at) { return at[0] % 3 * 100; }));
    check_items(flatnonzero(x == 2),
                Reference::generate({size / 3}, [](const auto& at) { return 3 * at[0] + 2; }));
    Array changed = x;
    changed.assign({x * 600}, x[size - 1 - arange(on, size)]);
    check_items(changed[Slice{0, {}, 600}], {{3}, {2, 1, 0}});
    check_items(bincount(x), {{3}, {401, 401, 401}});
    check_items(histogram(x, {2, {{0, 2}}}, {x}).counts, {{2}, {0, 1203}});
    const Array offsets = array(on, std::vector{0, 0, 3, 90, 99});
    check_items(segment_sum(x, offsets * 12), {{4}, {0, 36, 1044, 108}});
    check_items(segment_sum(table, offsets)[{Slice{}, 2}], {{4}, {0, 6, 174, 18}});
  }
}

TEST_CASE("each kernel of sorts and searches") {
  constexpr std::int64_t size = 1200;
  const Reference keys = Reference::generate({size}, [](const auto& at) { return at[0] * 7 % size; });
  const Reference rising = Reference::generate({size}, [](const auto& at) { return at[0]; });
  for (const char* tuning : {"merged_length=2000", "merged_length=1", "merged_length=1,look_back=1",
                             "merged_length=1,radix_group=1"}) {
    const Context& on = support::context(
        {},
        std::string("gpu,network_group=64,network_bytes=64,radix_group=64,radix_bytes=16,bins_group=32,") +
            tuning);
    const Array x = keys.on(on, DType::int32);
    check_items(x[argsort(x)], rising);
    check_items(searchsorted(rising.on(on, DType::int32), x), keys);
  }
}

TEST_CASE("each kernel of qr and eigh") {
  const Context& on = support::context("group=8", "gpu,jacobi_row_bytes=64");
  constexpr std::int64_t side = 19;
  // The least of two indexes has an inverse with three diagonals, and so known eigenvalues.
  const Reference items =
      Reference::generate({side, side}, [](const auto& at) { return 1 + std::min(at[0], at[1]); });
  const Array a = items.on(on, DType::float32);
  const Qr factors = qr(a);
  check_items(matmul(factors.q, factors.r), items, 1e-4);
  const Eigensystem system = eigh(a);
  check_items(matmul(system.vectors * system.values, transpose(system.vectors)), items, 1e-4);
  check_items(system.values,
              Reference::generate({side},
                                  [](const auto& at) {
                                    return 0.25 / std::pow(std::cos(static_cast<double>(at[0] + 1) *
                                                                    std::numbers::pi / (2 * side + 1)),
                                                           2);
                                  }),
              1e-3);
  check_items(abs(qr_triangle(concatenate(
                  {ones(on, {289, 1}, DType::float32), eye(on, 289, {16, 0, DType::float32})}, 1))[{0, 0}]),
              {{}, {17}}, 1e-5);
}

TEST_CASE("each kernel of image filters and recursive filters") {
  const Context& on = support::context("group=8", "gpu,recurrence_run=16");
  const Reference ramp = Reference::generate({9, 11}, [](const auto& at) { return at[1]; });
  check_items(median_filter(ramp.on(on, DType::float32), {3, 3}), ramp);
  const Array sums = lfilter(ones(on, {1}, DType::float32), array(on, std::vector<float>{1, -1}),
                             ones(on, {2, 301}, DType::float32))
                         .signal;
  check_items(sums, Reference::generate({2, 301}, [](const auto& at) { return at[1] + 1; }));
  // A union-find reads parents while others lower them, which a race detector reports. So this has one
  // work-item.
  const Reference stripes =
      Reference::generate({9, 11}, [](const auto& at) { return at[1] % 3 == 2 ? 0 : at[1] / 3 + 1; });
  check_items(label(stripes.on(support::context({}, "cpu"), DType::int32)).labels, stripes);
}

TEST_CASE("each kernel of linear algebra and sparse products") {
  constexpr std::int64_t side = 35;
  const Context& on = support::context("group=16", "gpu,panel_width=8,panel_rows=16,sparse_share=64");
  const Reference items =
      Reference::generate({side, side}, [](const auto& at) { return at[0] == at[1] ? side + 1 : 1; });
  const Array a = items.on(on, DType::float32);
  const auto filled = [](const Shape& shape, double value) {
    return Reference::generate(shape, [=](const auto&) { return value; });
  };
  const Array sums = filled({side, 5}, 2 * side).on(on, DType::float32);
  check_items(solve(a, sums), filled({side, 5}, 1), 1e-5);
  check_items(lstsq(a, sums), filled({side, 5}, 1), 1e-5);
  const Array factor = cholesky(a);
  check_items(matmul(factor, transpose(factor)), items, 1e-5);
  const Array wide = items.on(support::context({}, "gpu"), DType::float32);
  check_items(matmul(wide, wide)[0], Reference::generate({side}, [](const auto& at) {
                return at[0] == 0 ? (side + 1) * (side + 1) + side - 1 : 3 * side;
              }));

  const Array at = arange(on, side * side);
  const Sparse matrix = sparse(reshape(a, {-1}), floor_divide(at, side), at % side, {side, side});
  check_items(matmul(matrix, sums), filled({side, 5}, 4 * side * side));
  check_items(matmul(matrix, sums[{Slice{}, 0}]), filled({side}, 4 * side * side));
  check_items(irfft(rfft(a, {8}))[1], {{8}, {1, side + 1, 1, 1, 1, 1, 1, 1}}, 1e-5);
}
