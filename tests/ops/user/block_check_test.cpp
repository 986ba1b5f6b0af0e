#include <fmt/format.h>

#include "tests/support/support.hpp"

namespace block_check {
namespace {

using namespace tilecl;
using support::check_error;

constexpr const char* source = R"(
#ifndef COUNT
#define COUNT count
#endif
kernel void each(global int* x, int rows, int columns) {
  if (get_global_id(1) < rows) x[get_global_id(1) * columns + get_global_id(0)] += 1;
}
kernel void strided(global int* x, uint count) {
  for (uint at = get_global_id(0); at < COUNT; at += get_global_size(0)) x[at] += 1;
}
kernel void rest(global int* x, int start, int count) {
  for (int at = get_global_id(0); start + at < count; at += get_global_size(0)) x[at] += 1;
}
kernel void row(global int* x, int start, int rows) { x[get_global_id(0)] += start < rows; }
kernel void fours(global int4* x) { x[get_global_id(0)] += 1; }
kernel void place(global long* x, long start, long total) { x[get_global_id(0)] = total - start - get_global_id(0); })";

/// Blocks of 1,024 int32.
const Context& cutting() { return support::context("alloc=4KiB"); }

/// Whether a step with those keys adds 1 to every item of x, whose whole sizes are h, w and n.
bool adds_one(const std::string& shape, const std::string& keys, const Context& on = cutting()) {
  const support::Folder folder;
  folder.write("k.cl", source);
  const std::string text = fmt::format(
      R"j({{"version": 1, "print": ["r"], "steps": ["x = zeros({}, dtype='int32')", "h, w = x.shape", "n = x.size",
      {{"source": "k.cl", "blocks": {{"arrays": ["x"]}}, {}}}, "r = all(x == 1)"]}})j",
      shape, keys);
  return to_json(Job::from_text(text, folder.path()).run(on).at("r")) == "true";
}

}  // namespace

TEST_CASE("a cut step whose sizes are all the whole array's is refused") {
  for (const char* shape : {"(96, 32)", "(64, 64)"}) {
    for (
        const char* keys : {
            R"j("kernel": "each", "args": ["x", "h", "w"], "global": ["w", "h"])j",
            R"j("kernel": "each", "args": ["x", "h", "x.shape[1]"], "global": ["x.shape[-1]", "h"])j",
            R"j("kernel": "each", "args": ["x", "h", "w"], "global": ["w", "(h + 4) // 5 * 5"], "local": [1, 5])j",
            R"j("kernel": "each", "args": ["x", "h", "x[0].size"], "global": ["x.shape[x.ndim - 1]", "h"])j",
            R"j("kernel": "each", "args": ["x", "h + max(x)", "w"], "global": ["w", "h - 1"])j",
            R"j("kernel": "strided", "args": ["x", "n"], "global": [7])j",
            R"j("kernel": "strided", "args": ["x", "n * 1.0"], "global": [7])j",
            R"j("kernel": "strided", "args": ["x", "uint32(n)"], "global": [7])j",
            R"j("kernel": "strided", "args": ["x", 5], "global": [7], "defines": {"COUNT": "n"})j",
            R"j("kernel": "rest", "args": ["x", "block_start", "n"], "global": [7])j",
            R"j("kernel": "fours", "args": ["x"], "global": ["n // 4"], "local": [1])j",
        }) {
      INFO(std::string(shape), std::string(keys));
      check_error([&] { adds_one(shape, keys); },
                  {"whole array's", shape, "nothing depends on the block's size"});
    }
  }
}

TEST_CASE("the same step runs where nothing is cut, or where something follows the block") {
  CHECK(adds_one("(96, 32)", R"j("kernel": "each", "args": ["x", "h", "w"], "global": ["w", "h"])j",
                 support::context()));
  for (const char* keys : {
           R"j("kernel": "each", "args": ["x", "x.shape[0]", "w"], "global": ["w", "h"])j",
           R"j("kernel": "each", "args": ["x", "h", "w"], "global": ["w", "x.shape[-2]"])j",
           R"j("kernel": "strided", "args": ["x", "uint32((x + 1).size)"], "global": ["n"])j",
           R"j("kernel": "strided", "args": ["x", "n"], "global": [7], "defines": {"COUNT": "x.size"})j",
           R"j("kernel": "fours", "args": ["x"], "global": ["x.size // 4"])j",
           R"j("kernel": "strided", "args": ["x", 1024], "global": [1024])j",
       }) {
    INFO(std::string(keys));
    CHECK(adds_one("(96, 64)", keys));
  }
  // Each block is one row.
  CHECK(adds_one("(3, 1000)", R"j("kernel": "row", "args": ["x", "block_start", "h"], "global": ["w"])j"));
}

TEST_CASE("a callback that launches with a size from before the blocks is refused") {
  const Kernel place = Program::from_text(cutting(), source).kernel("place");
  const std::int64_t total = 2000;
  Array x = zeros(cutting(), {total}, DType::int64);
  check_error([&] { for_each_block({{x}}, [&](std::int64_t start) { place({{total}}, x, start, total); }); },
              {"the range [2000]", "(512,)"});
  CHECK(x.to_vector<int>() == std::vector(total, 0));

  // The block's size may come by way of another array.
  for_each_block({{x}},
                 [&](std::int64_t start) { place({{astype(x, DType::int8).size()}}, x, start, total); });
  std::vector<int> expected(total);
  for (int at = 0; at < total; ++at) expected[at] = static_cast<int>(total) - at;
  CHECK(x.to_vector<int>() == expected);
}

}  // namespace block_check
