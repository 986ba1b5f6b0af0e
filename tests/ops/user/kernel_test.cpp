#include "tests/support/driver.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_error;
using support::check_items;
using support::context;
using support::Reference;

namespace {

constexpr const char* styles = R"(
#define PLACE(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
size_t flat_group(void) {
  return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}
kernel void ids(global long* out) {
  out += 21 * ((PLACE(2) * get_global_size(1) + PLACE(1)) * get_global_size(0) + PLACE(0));
  for (uint axis = 0; axis < 3; ++axis) {
    *out++ = get_global_id(axis), *out++ = get_global_size(axis), *out++ = get_global_offset(axis);
    *out++ = get_group_id(axis), *out++ = get_num_groups(axis), *out++ = get_local_size(axis);
    *out++ = get_work_dim() + 10 * flat_group();
  }
}
kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void strided(global const float* x, int count, global float* sums, volatile global int* visits) {
  local float room[8];
  float sum = 1.0f / get_global_size(0);
  for (int at = get_global_id(0); at < count; at += get_global_size(0)) sum += x[at], atomic_inc(visits);
  room[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) sums[flat_group()] = room[0] + room[7];
}
kernel void census(global uint* counts) {
  if (get_global_id(0) % 65536 == 65535) atomic_inc(&counts[get_group_id(0) >> 16]);
})";

constexpr const char* signatures = R"(
typedef float real;
typedef struct { char add; long times; float pad[3]; } Change;
struct Point { float x, y; };
kernel void scalars(global float* out, char c, uint u, real r, float3 v, Change change) {
  out[0] = c + u + r + v.z + change.add * change.times + change.pad[2];
}
kernel void pointers(global real* out, constant float2* pairs, global const struct Point* points,
                     global const float3* padded, global const char* flags, local int* room) {
  // llvmpipe would load through a null pointer even in a branch that is not taken.
  room[0] = (flags ? flags : (global const char*)points)[1] + (flags ? 0 : 100);
  out[0] = pairs[1].y + points[1].x + padded[1].x + room[0];
}
kernel void bump(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }
kernel void mark(global char* flags) { flags[0] = 2; }
kernel void picture(sampler_t sampler) {})";

constexpr const char* stencils = R"(
kernel void around(global const int* in, global int* out, int rows, int columns, long start, int axis) {
  const int column = get_global_id(0), row = get_global_id(1);
  for (int step = -2; step <= 2; ++step)
    out[row * columns + column] += in[clamp(row + step * (axis == 0), 0, rows - 1) * columns +
                                      clamp(column + step * (axis == 1), 0, columns - 1)];
  out[row * columns + column] += 1000 * (start + (axis == 0 ? row : column));
}
kernel void count(global const int* in, int size, global long* total) {
  for (int at = 0; at < size; ++at) *total = (*total * 3 + in[at]) % 1000003;
})";

std::vector<std::int64_t> expected_ids(Launch launch) {
  const std::int64_t axes = std::ssize(launch.global);
  launch.global.resize(3, 1), launch.local.resize(3, 1), launch.offset.resize(3, 0);
  const auto& [global, local, offset, split] = launch;
  std::vector<std::int64_t> items;
  for (std::int64_t flat = 0; flat < global[0] * global[1] * global[2]; ++flat) {
    const Shape at{flat % global[0], flat / global[0] % global[1], flat / global[0] / global[1]};
    const std::int64_t group =
        (at[2] / local[2] * (global[1] / local[1]) + at[1] / local[1]) * (global[0] / local[0]) +
        at[0] / local[0];
    for (int axis = 0; axis < 3; ++axis) {
      items.insert(items.end(), {offset[axis] + at[axis], global[axis], offset[axis], at[axis] / local[axis],
                                 global[axis] / local[axis], local[axis], axes + 10 * group});
    }
  }
  return items;
}

}  // namespace

TEST_CASE("a kernel cannot tell that its range is split") {
  const std::vector<Launch> launches{
      {{1009}}, {{24, 10}, {4, 2}, {7, 3}}, {{4, 6, 14}, {2, 3, 2}}, {{12}, {4}, {(1L << 40) + 1}}};
  for (const char* limits : {"", "launch_groups=5"}) {
    const Context& on = context(limits, "side_queue=1");
    const Kernel ids = Program::from_text(on, styles).kernel("ids");
    for (const Launch& launch : launches) {
      const std::vector<std::int64_t> expected = expected_ids(launch);
      Array out = full(on, {std::ssize(expected)}, -1);
      ids(launch, out);
      CHECK(out.to_vector<std::int64_t>() == expected);
    }
  }
}

TEST_CASE("strides, barriers and atomics give the same bits whole and split") {
  const std::vector<float> x = support::Random(1).floats(5000);
  const auto run = [&](const Context& on, bool split) {
    Array sums = zeros(on, {37}, DType::float32);
    Array visits = zeros(on, {}, DType::int32);
    Program::from_text(on, styles)
        .kernel("strided")({.global = {296}, .split = split}, array(on, x), 5000, sums, visits);
    CHECK(visits.item<int>() == 5000);
    return sums.to_vector<float>();
  };
  CHECK(run(context("launch_groups=5"), true) == run(context(), false));
  check_error([&] { run(context("launch_groups=5"), false); }, {"strided", "launch_groups=5", "split"});
}

TEST_CASE("2^32 work-groups all run") {
  if (context().devices()[0].type != "gpu") {
    MESSAGE("skipped: it takes minutes on a CPU, whose driver has no such limit");
    return;
  }
  Array counts = zeros(context(), {65536}, DType::uint32);
  Program::from_text(context(), styles).kernel("census")({.global = {1L << 32}, .local = {1}}, counts);
  CHECK(counts.to_vector<int>() == std::vector(65536, 1));
}

TEST_CASE("a range that the device cannot run states the limit") {
  const Context& on = context("group=32,local=1KiB");
  const Program program = Program::from_text(on, styles);
  Array out = zeros(on, {1});
  Array longs = zeros(on, {1}, DType::int64);
  const auto launch = [&](const Launch& range) {
    return [=, &longs] { program.kernel("ids")(range, longs); };
  };
  check_error(launch({{64, 64}, {8, 8}}), {"[8, 8]", "group=32"});
  check_error(launch({{100}, {32}}), {"[32]", "does not divide", "[100]"});
  check_error(launch({{1, 1, 1, 1}}), {"one to three"});
  check_error(launch({{8, 8}, {8}}), {"'local' needs 2 numbers"});
  check_error(launch({{-1}}), {"'global'", "-1"});
  launch({{0, 5}})();
  CHECK(longs.item<int>() == 0);
  check_error(
      [&] {
        program.kernel("strided")({{16}, {16}}, nullptr, 0, nullptr, nullptr);
      },
      {"reqd_work_group_size"});
  const Kernel pointers = Program::from_text(on, signatures).kernel("pointers");
  check_error([&] { pointers({{1}}, nullptr, nullptr, nullptr, nullptr, nullptr, Local{2000}); },
              {"local memory", "local=1 KiB"});
}

TEST_CASE("arguments are checked against the signature") {
  struct Change {
    char add;
    std::int64_t times;
    std::array<float, 3> pad;
  };
  const Program program = Program::from_text(context(), signatures);
  Array out = zeros(context(), {1}, DType::float32);
  const Array table = reshape(arange(context(), 8, DType::float32), {2, 4});
  const auto changed = [&](const char* name, std::vector<Argument> arguments) {
    return [=](std::size_t at, const Argument& argument) {
      return [=]() mutable {
        arguments.at(at) = argument;
        program.kernel(name).run({{1}}, arguments);
      };
    };
  };

  const auto scalars = changed(
      "scalars", {out, 1, 2e3, 0.5, std::vector<Number>{0, 0, 30}, Bytes::of(Change{4, 100, {0, 0, 5}})});
  scalars(2, full(context(), {}, 2000, DType::uint32))();
  CHECK(out.item<float>() == 2436.5);
  check_error(scalars(1, 128), {"argument 2 (char c)", "128"});
  check_error(scalars(2, 2.5), {"(uint u)", "2.5"});
  check_error(scalars(2, full(context(), {}, 1, DType::int32)), {"(uint u)", "int32"});
  check_error(scalars(3, 1e60), {"(real r)"});
  check_error(scalars(4, std::vector<Number>{1, 2}), {"float3 v", "list of 3"});
  check_error(scalars(5, Bytes::of(1)), {"Change change", "32 bytes"});
  check_error(scalars(0, 1), {"global float* out", "an array"});
  check_error(scalars(0, out + 1), {"would be lost", "\"in\""});
  check_error([&] { program.kernel("scalars")({{1}}, out); }, {"scalars", "6 arguments"});

  const auto pointers =
      changed("pointers", {out, table, reshape(table, {4, 2}), table, table[0] > 0, Local{4}});
  pointers(0, out)();
  CHECK(out.item<float>() == 3 + 2 + 4 + 1);
  pointers(4, nullptr)();
  CHECK(out.item<float>() == 109);
  check_error(pointers(0, In{arange(context(), 1, DType::int32)}), {"real* out", "float32"});
  check_error(pointers(1, arange(context(), 4)), {"float2* pairs", "int64"});
  check_error(pointers(2, table), {"points", "8 bytes"});
  check_error(pointers(3, transpose(table)), {"float3* padded", "4 items"});
  check_error(pointers(5, table), {"local int* room", "local memory"});
  check_error(pointers(1, zeros(context(), {1 << 28}, DType::float32)), {"constant memory"});
  check_error([&] { program.kernel("picture")({{1}}, 0); }, {"a sampler", "the number 0"});

  Array flags = zeros(context(), {1}, DType::boolean);
  program.kernel("mark")({{1}}, flags);
  std::byte raw{};
  flags.read(DType::boolean, {&raw, 1});
  CHECK(raw == std::byte{1});
}

TEST_CASE("a kernel's writes show only through the array that was passed") {
  // An array of 5,000 items takes one chunk, then three, then most of the memory.
  for (const char* limits : {"", "memory=128KiB", "memory=44KiB"}) {
    const Context& on = context(limits);
    const Kernel bump = Program::from_text(on, signatures).kernel("bump");
    const auto from = [](int first) {
      return Reference::generate({5000}, [=](const auto& at) { return first + at[0]; });
    };
    Array x = from(0).on(on, DType::int32);
    const Array kept = x;
    const Array lazy = x * 1;
    bump({{5000}}, x, x);
    const Array once = x;
    bump({{5000}}, x, In{x});
    bump({{5000}}, x, x);
    CHECK(sum(x - kept).item<int>() == 10000);
    x.assign({Slice{}}, x + 1);
    bump({{5000}}, x, x);
    Array tail = x[Slice{1}];
    bump({{4999}}, tail, tail);
    check_items(x, from(4));
    check_items(once, from(1));
    check_items(lazy, from(0));
    CHECK(tail[0].item<int>() == 6);
  }
  const Context& small = context("alloc=4KiB");
  Array large = zeros(small, {5000}, DType::int32);
  check_error([&] { Program::from_text(small, signatures).kernel("bump")({{1}}, large, large); },
              {"from", "alloc=4 KiB", "blocks"});
}

TEST_CASE("blocks with halos give the whole kernel's result") {
  const Reference items =
      Reference::generate({83, 61}, [](const auto& at) { return (at[0] * 7 + at[1] * at[1]) % 50; });
  support::Driver driver;
  driver.has_own_memory = true;
  for (const Context& on : {Context(), Context({.device = "all", .limits = "memory=32KiB"})}) {
    const Program program = Program::from_text(on, stencils);
    for (const int axis : {0, 1}) {
      Array in = items.on(on, DType::int32);
      Array out = in + 1;
      for_each_block({{in, out}, 2, axis}, [&](std::int64_t start) {
        const Shape shape = in.shape();
        program.kernel("around")({{shape[1], shape[0]}, {1, 1}}, in, out, shape[0], shape[1], start, axis);
      });
      check_items(in, items);
      check_items(out, Reference::generate(items.shape, [&](auto at) {
                    const std::int64_t middle = at[axis];
                    double total = items.at(at) + 1 + 1000.0 * middle;
                    for (int step = -2; step <= 2; ++step) {
                      at[axis] = std::clamp<std::int64_t>(middle + step, 0, items.shape[axis] - 1);
                      total += items.at(at);
                    }
                    return total;
                  }));
    }

    Array in = items.on(on, DType::int32);
    Array total = zeros(on, {}, DType::int64);
    const auto counting = [&](std::int64_t /*start*/) {
      program.kernel("count")({{1}}, in, in.size(), total);
    };
    for_each_block({{in}}, counting);
    Array twin = in;
    std::int64_t expected = 0;
    for (const double item : items.items) expected = (expected * 3 + static_cast<int>(item)) % 1000003;
    CHECK(total.item<std::int64_t>() == expected);
    check_error([&] { for_each_block({{in, total}}, counting); }, {"axis 0"});
    if (on.devices().size() > 1)
      check_error([&] { for_each_block({{in, twin}, 50}, counting); }, {"smallest block", "halo"});
    check_items(in, items);
  }
}
