#include <algorithm>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

namespace images {
namespace {

using namespace tilecl;
using support::check_error;
using support::check_items;
using support::context;
using support::Reference;

constexpr const char* source = R"(
#define X (int)get_global_id(0)
#define Y (int)get_global_id(1)
#define Z (int)get_global_id(2)
kernel void line(read_only image1d_t a, write_only image1d_t b) { write_imagef(b, X, read_imagef(a, X) + X); }
kernel void buffer(read_only image1d_buffer_t a, write_only image1d_buffer_t b) { write_imagef(b, X, read_imagef(a, X) + X); }
kernel void lines(read_only image1d_array_t a, write_only image1d_array_t b) { write_imagef(b, (int2)(X, Y), read_imagef(a, (int2)(X, Y)) + X + 10 * Y); }
kernel void plane(read_only image2d_t a, write_only image2d_t b) { write_imagef(b, (int2)(X, Y), read_imagef(a, (int2)(X, Y)) + X + 10 * Y); }
kernel void planes(read_only image2d_array_t a, write_only image2d_array_t b) {
  write_imagef(b, (int4)(X, Y, Z, 0), read_imagef(a, (int4)(X, Y, Z, 0)) + X + 10 * Y + 100 * Z);
}
kernel void volume(read_only image3d_t a, global float4* b) { b[(Z * 3 + Y) * 5 + X] = read_imagef(a, (int4)(X, Y, Z, 0)) + X + 10 * Y + 100 * Z; }
kernel void sample(read_only image2d_t a, sampler_t how, float2 at, global float* b) { *b = read_imagef(a, how, at).x; }
kernel void as_signed(read_only image2d_t a, global int* b) { b[X] = read_imagei(a, (int2)(X, 0)).x; }
kernel void as_unsigned(read_only image2d_t a, global int* b) { b[X] = read_imageui(a, (int2)(X, 0)).x; }
kernel void mixed(write_only image2d_t a, global const float* b) {})";

/// Adds 1 to the pixel above.
constexpr const char* falling = R"(
kernel void fall(read_only image2d_t a, write_only image2d_t b) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(b, at, read_imagef(a, (int2)(at.x, max(at.y - 1, 0))) + 1);
})";

Reference numbered(const Shape& shape) {
  Reference items = Reference::generate(shape, [](const auto&) { return 0; });
  for (std::size_t at = 0; at < items.items.size(); ++at) items.items[at] = static_cast<double>(at);
  return items;
}

/// The job's `a` after so many steps of `fall`.
Array fallen(const Context& on, const Shape& shape, int steps, const std::string& more = {}) {
  const support::Folder folder;
  folder.write("fall.cl", falling);
  const Job job = Job::from_text(
      R"j({"version": 1, "inputs": {"a": {}}, "params": {"steps": 0}, "print": ["a"], "steps": [
    "b = zeros_like(a)", {"for": "i", "range": ["steps"], "steps": [
    {"kernel": "fall", "source": "fall.cl", "args": ["a", "b"], "global": ["a.shape[1]", "a.shape[0]"], "local": [1, 1])j" +
          more + R"(}, "a, b = b, a"]}]})",
      folder.path());
  return *job.run(on, {{"a", numbered(shape).on(on, DType::float32)}, {"steps", steps}}).at("a").array();
}

Reference expected_fall(const Shape& shape, int steps) {
  return Reference::generate(shape, [&](const auto& at) {
    return std::max<std::int64_t>(at[0] - steps, 0) * shape[1] + at[1] + steps;
  });
}

}  // namespace

TEST_CASE("each kind of image is read and written, also when the range is split") {
  const std::map<std::string, Shape> shapes{{"line", {5}},     {"buffer", {5}},       {"lines", {3, 5}},
                                            {"plane", {3, 5}}, {"planes", {2, 3, 5}}, {"volume", {2, 3, 5}}};
  for (const auto& kind : shapes) {
    const std::string& name = kind.first;
    const Shape& size = kind.second;
    CAPTURE(name);
    const Context& on = context(size.size() == 3 ? "launch_groups=3" : "");
    Shape shape = size;
    shape.push_back(4);
    Reference expected = Reference::generate(shape, [](const auto& at) {
      std::int64_t place = 0;
      for (std::size_t axis = 0; axis + 1 < at.size(); ++axis) place = 10 * place + at[axis];
      return place;
    });
    for (std::size_t at = 0; at < expected.items.size(); ++at) expected.items[at] += static_cast<double>(at);
    Array b = zeros(on, shape, DType::float32);
    Program::from_text(on, source)
        .kernel(name)({{size.rbegin(), size.rend()}, Shape(size.size(), 1)},
                      numbered(shape).on(on, DType::float32), b);
    check_items(b, expected);
  }
}

TEST_CASE("a volume is written") {
  Array b = zeros(context(), {2, 3, 5}, DType::float32);
  Program::from_text(context(), R"(#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
kernel void number(write_only image3d_t b) {
  const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  write_imagef(b, at, (float4)((at.z * 3 + at.y) * 5 + at.x));
})")
      .kernel("number")({{5, 3, 2}}, b);
  check_items(b, numbered({2, 3, 5}));
}

TEST_CASE("an image's format follows the array's type, and samplers do as OpenCL says") {
  const Program program = Program::from_text(context(), source);
  const auto row = [](DType dtype, std::vector<double> items) {
    return Reference{{1, 3}, std::move(items)}.on(context(), dtype);
  };
  Array integers = zeros(context(), {3}, DType::int32);
  for (const DType dtype : {DType::int8, DType::int16, DType::int32}) {
    program.kernel("as_signed")({{3}}, row(dtype, {-100, 0, 7}), integers);
    CHECK(integers.to_vector<int>() == std::vector{-100, 0, 7});
  }
  for (const DType dtype : {DType::uint8, DType::uint16, DType::uint32}) {
    program.kernel("as_unsigned")({{3}}, row(dtype, {200, 0, 7}), integers);
    CHECK(integers.to_vector<int>() == std::vector{200, 0, 7});
  }

  using enum Sampler::Addressing;
  const auto sampled = [&](const Argument& image, Sampler how, double x) {
    Array value = zeros(context(), {1}, DType::float32);
    program.kernel("sample").run({{1}}, {image, how, std::vector<Number>{x, 0.5}, value});
    return doctest::Approx(value.item<float>()).epsilon(1e-3);
  };
  const Array reals = row(DType::float32, {10, 20, 40});
  CHECK(sampled(reals, {}, 1.9) == 20);
  CHECK(sampled(reals, {}, 7) == 40);
  CHECK(sampled(reals, {.addressing = clamp}, 7) == 0);
  CHECK(sampled(reals, {.filter = Sampler::Filter::linear}, 2) == 30);
  CHECK(sampled(reals, {true, repeat}, 1.1) == 10);
  CHECK(sampled(reals, {true, mirrored_repeat}, 1.1) == 40);
  CHECK(sampled(Argument::image(row(DType::uint8, {0, 51, 0}), true), {}, 1.5) == 0.2);
  CHECK(sampled(Argument::image(row(DType::int16, {0, -32767, 0}), true), {}, 1.5) == -1);
  check_error([&] { sampled(reals, {false, repeat}, 0); }, {"sampler_t how", "normalized"});
}

TEST_CASE("an array that no image can hold is refused with the reason") {
  const Program program = Program::from_text(context(), source);
  Array out = zeros(context(), {3, 5}, DType::float32);
  const auto reading = [&](const Argument& image) {
    return [&, image] { program.kernel("plane").run({{1, 1}}, {image, out}); };
  };
  const auto blank = [](const Shape& shape, DType dtype = DType::float32) {
    return zeros(context(), shape, dtype);
  };
  check_error(reading(blank({3, 5, 3})), {"read_only image2d_t a", "(3, 5, 3)", "pad the last axis to 4"});
  check_error(reading(blank({15})), {"height, width", "(15,)"});
  check_error(reading(blank({0, 5})), {"not empty"});
  check_error(reading(blank({3, 5}, DType::int64)), {"not int64"});
  check_error(reading(Argument::image(blank({3, 5}), true)), {"normalized", "not float32"});
  check_error(reading(blank({1, 1 << 20})), {"width of 1048576 passes the limit"});
  check_error(reading(Sampler{}), {"an array, not a sampler"});
  check_error([&] { program.kernel("plane")({{1, 1}}, out, out + 1); }, {"would be lost"});
  check_error([&] { program.kernel("mixed")({{1}}, out, out); }, {"also argument 1", "written image"});
  try {
    reading(blank({3, 5, 2}, DType::float16))();
    MESSAGE("the refusal of a format is skipped, as the device has two channels of halves");
  } catch (const Error& error) {
    CHECK(std::string(error.what()).find("lacks the image format CL_RG with CL_HALF_FLOAT") !=
          std::string::npos);
  }

  std::string notices;
  const Context noting({.on_notice = [&](std::string_view text) { notices += text; }});
  Array result = zeros(noting, {1, 1}, DType::float32);
  Program::from_text(noting, falling).kernel("fall")({{0, 0}}, zeros(noting, {1, 1}, DType::uint8), result);
  CHECK(notices.find("an image of uint8 needs read_imageui") != std::string::npos);
}

TEST_CASE("a written image is a value like any other array") {
  const Kernel fall = Program::from_text(context(), falling).kernel("fall");
  Array x = numbered({4, 2}).on(context(), DType::float32);
  fall({{2, 4}, {1, 1}}, x, x);
  const Array earlier = x;
  // Pixels that the kernel leaves out keep their values.
  fall({{2, 1}, {1, 1}}, earlier, x);
  check_items(earlier, expected_fall({4, 2}, 1));
  x.assign({3}, -1);
  Array y = zeros_like(x);
  fall({{2, 4}, {1, 1}}, x, y);
  check_items(x + 0, {{4, 2}, {2, 3, 1, 2, 3, 4, -1, -1}});
  fall({{2, 4}, {1, 1}}, reshape(y, {4, 2, 1}), x);
  check_items(x, {{4, 2}, {4, 5, 4, 5, 4, 5, 3, 4}});
}

TEST_CASE("a loop converts its images once") {
  const Context traced({.trace = true});
  check_items(fallen(Context({.guard = true}), {70, 3}, 3), expected_fall({70, 3}, 3));
  check_items(fallen(traced, {70, 3}, 51), expected_fall({70, 3}, 51));
  std::map<std::string, std::uint64_t> launches;
  for (const KernelTimes& kernel : traced.kernel_times()) {
    launches[kernel.name] = kernel.launches;
    CHECK(kernel.least_seconds <= kernel.median_seconds);
    CHECK(kernel.median_seconds <= kernel.total_seconds);
  }
  CHECK(launches["fall"] == 51);
  CHECK(launches["array to image"] <= 3);
  CHECK(launches["image to array"] <= 2);
}

TEST_CASE("images are cut into blocks by the memory and by the greatest height") {
  const std::string blocks = R"(, "blocks": {"arrays": ["a", "b"], "halo": 1})";
  check_items(fallen(context("alloc=1KiB,memory=16KiB"), {700, 3}, 2, blocks), expected_fall({700, 3}, 2));
  check_items(fallen(context(), {70000, 1}, 1, blocks), expected_fall({70000, 1}, 1));
}

TEST_CASE("images outlast their eviction") {
  const Context& on = context("alloc=1KiB,memory=16KiB");
  const Kernel fall = Program::from_text(on, falling).kernel("fall");
  std::vector<Array> chain{numbered({60, 4}).on(on, DType::float32)};
  for (int step = 0; step < 24; ++step) {
    Array next = zeros_like(chain.back());
    fall({{4, 60}, {1, 1}}, chain.back(), next);
    chain.push_back(next);
  }
  for (int step = 0; step <= 24; ++step) check_items(chain[step], expected_fall({60, 4}, step));
  CHECK(on.statistics().peak_device_bytes <= 16 << 10);
}

TEST_CASE("what OpenCL C 2.0 adds: an image that is read and written, pipes and queues") {
  const auto compiled = [](const char* what, const char* text) -> std::optional<Program> {
    try {
      return Program::from_text(context(), text, {.options = "-cl-std=CL2.0"});
    } catch (const Error& error) {
      MESSAGE(std::string(what),
              " are skipped, as the device does not compile them: ", std::string(error.what()));
      return std::nullopt;
    }
  };
  if (const auto program = compiled("read_write images",
                                    "kernel void k(read_write image1d_t a) { int x = get_global_id(0); "
                                    "write_imagef(a, x, 2 * read_imagef(a, x)); }")) {
    Array x = numbered({3}).on(context(), DType::float32);
    program->kernel("k")({{3}}, x);
    check_items(x, {{3}, {0, 2, 4}});
  }
  if (const auto program = compiled("pipes", "kernel void k(read_only pipe int in) {}"))
    check_error([&] { program->kernel("k"); }, {"'in' is a pipe"});
  if (const auto program = compiled("device queues", "kernel void k(queue_t work) {}"))
    check_error([&] { program->kernel("k"); }, {"'work' is a device queue"});
}

}  // namespace images
