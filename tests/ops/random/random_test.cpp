#include <algorithm>
#include <cmath>

#include "tests/support/support.hpp"

using namespace tilecl;
using support::context;
using support::json_of;

TEST_CASE("Philox gives its published answers, and a user's kernel the built-ins' numbers") {
  const Program program = Program::from_text(context(), R"(
      #include <tilecl/random.h>
      kernel void known(global uint4* out) {
        out[0] = tilecl_philox(0, 0, 0);
        out[1] = tilecl_philox(~0UL, ~0UL, ~0UL);
        out[2] = tilecl_philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88);
      }
      kernel void draw(global uint* bits, global float* reals, global long* wholes) {
        const size_t i = get_global_id(0);
        bits[i] = tilecl_bits(7, 2, i), reals[i] = tilecl_uniform(7, 2, i), wholes[i] = tilecl_integer(7, 2, i, -3, 9);
      })");
  Array words = zeros(context(), {12}, DType::uint32);
  program.kernel("known")({{1}}, words);
  // Random123's known-answer vectors for Philox4x32-10.
  const std::vector<std::uint32_t> known{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8,
                                         0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
                                         0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
  CHECK(words.to_vector<std::uint32_t>() == known);
  CHECK(random_bits(context(), {4}, {0, 0}).to_vector<std::uint32_t>() ==
        std::vector(known.begin(), known.begin() + 4));
  if (support::has_fp64())
    CHECK(uniform(context(), {1}, {0, 0, DType::float64}).item<double>() ==
          (0xe169c58d6627e8d5 >> 11) * 0x1p-53);

  constexpr std::int64_t size = 1003;
  Array bits = zeros(context(), {size}, DType::uint32);
  Array reals = zeros(context(), {size}, DType::float32);
  Array wholes = zeros(context(), {size}, DType::int64);
  program.kernel("draw")({{size}}, bits, reals, wholes);
  CHECK(random_bits(context(), {size}, {7, 2}).to_vector<std::uint32_t>() == bits.to_vector<std::uint32_t>());
  CHECK(integers(context(), -3, 9, {size}, {7, 2}).to_vector<int>() == wholes.to_vector<int>());
  for (const Context& on : support::every_context()) {
    CHECK(uniform(on, {17, 59}, {7, 2}).to_vector<float>() == reals.to_vector<float>());
    CHECK(uniform(on, {size}, {7, 2})[Slice{3}].to_vector<float>() == reals[Slice{3}].to_vector<float>());
  }
}

TEST_CASE("a Monte Carlo sum stores nothing") {
  const Context on;
  const Shape many{4000000};
  CHECK(std::abs(4 * mean(hypot(uniform(on, many), uniform(on, many)) < 1).item<double>() - M_PI) < 0.005);
  CHECK(on.statistics().kernel_bytes == 0);
  CHECK(on.statistics().peak_device_bytes < 100000);
}

TEST_CASE("distributions") {
  for (const DType dtype : {DType::float32, support::widest(DType::float64)}) {
    const std::vector<double> drawn = normal(context(), {400000}, {1, 0, dtype}).to_vector<double>();
    const auto share_below = [&](double cut) {
      return static_cast<double>(std::ranges::count_if(drawn, [=](double x) { return x < cut; })) / 4e5;
    };
    for (const double cut : {-2.0, -0.5, 0.0, 1.0})
      CHECK(std::abs(share_below(cut) - std::erfc(-cut / M_SQRT2) / 2) < 0.003);
  }
  std::map<std::int64_t, int> counts;
  for (const std::int64_t value :
       integers(context(), INT64_MAX - 3, std::uint64_t{1} << 63, {40000}).to_vector<std::int64_t>())
    ++counts[INT64_MAX - value];
  CHECK(counts.size() == 4);
  for (int below = 0; below < 4; ++below) CHECK(std::abs(counts[below] - 10000) < 400);
  support::check_refused("integers(3, 3, 1)", {"below"});
  support::check_refused("integers(0, 257, 1, dtype='uint8')", {"257", "uint8"});
  support::check_refused("uniform(1, seed=-1)", {"seed", "-1"});
}

TEST_CASE("a job counts its own streams") {
  const Job job =
      Job::from_text(R"j({"version": 1, "steps": ["a = random_bits(4)", "b = random_bits(4, stream=9)",
      "c = random_bits(4)"], "print": ["a", "c"]})j");
  for (int run = 0; run < 2; ++run) {
    const Values results = job.run(context());
    CHECK(to_json(results.at("a")) == json_of("random_bits(4, stream=0)"));
    CHECK(to_json(results.at("c")) == json_of("random_bits(4, stream=1)"));
  }
  CHECK(json_of("random_bits(4)") != json_of("random_bits(4)"));
}
