#include <algorithm>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_refused;
using support::context;
using support::json_of;

TEST_CASE("a mask keeps the order, however many items it keeps") {
  for (const Context& on : support::scanning_contexts()) {
    for (const std::int64_t size : {0, 1, 17, 256, 257, 8193, 70001}) {
      const std::vector<float> items = support::Random(1).floats(size);
      const Array x = array(on, items);
      for (const float cut : {-1.0F, 0.01F, 0.5F, 2.0F}) {
        std::vector<float> kept;
        std::ranges::copy_if(items, std::back_inserter(kept), [=](float item) { return item < cut; });
        CHECK(x[x < cut].to_vector<float>() == kept);
      }
    }
  }
}

TEST_CASE("gathers and scatters through windows, where the last of equal indexes wins") {
  support::Random random(2);
  constexpr int size = 3001;
  std::vector<int> indexes(5003);
  for (int& index : indexes) index = static_cast<int>(random.between(-size, size - 1));
  const std::vector<float> table = random.floats(size);
  const std::vector<float> values = random.floats(std::ssize(indexes));
  std::vector<float> taken;
  std::vector<float> changed = table;
  for (std::size_t at = 0; at < indexes.size(); ++at) {
    taken.push_back(table[(indexes[at] + size) % size]);
    changed[(indexes[at] + size) % size] = values[at];
  }
  for (const Context& on : {context(), context(support::tiny_limits, "gpu")}) {
    Array x = array(on, table);
    const Array before = x;
    x.assign({array(on, indexes)}, array(on, values));
    CHECK(x.to_vector<float>() == changed);
    CHECK(before[array(on, indexes)].to_vector<float>() == taken);
  }
}

TEST_CASE("NumPy's rules for indexes that hold arrays") {
  const Values names{{"x", reshape(arange(context(), 24), {2, 3, 4}).eval()}};
  CHECK(json_of("x[[1, 0], 2, [[3], [0]]]", names) == "[[23, 11], [20, 8]]");
  CHECK(json_of("x[:, [2, 0], 1]", names) == "[[9, 1], [21, 13]]");
  CHECK(json_of("x[1, :, [3, 0]]", names) == "[[15, 19, 23], [12, 16, 20]]");
  CHECK(json_of("x[..., None, [-1]].shape, x[[]].shape", names) == "[[2, 3, 1, 1], [0, 3, 4]]");
  CHECK(json_of("x[x[..., 0] > 12]", names) == "[[16, 17, 18, 19], [20, 21, 22, 23]]");
  CHECK(json_of("x[:, x[0] % 5 == 0]", names) == "[[0, 5, 10], [12, 17, 22]]");
  CHECK(json_of("take_along_axis(x[0], [[3], [0], [1]])", names) == "[[3], [4], [9]]");
  CHECK(json_of("repeat([5, 6, 7], [2, 0, 1]), repeat([[1], [2]], 2, axis=0)") ==
        "[[5, 5, 7], [[1], [1], [2], [2]]]");
  CHECK(json_of("flatnonzero([[0, 2], [nan, 0]])") == "[1, 2]");

  check_refused("arange(5)[[[0, 1], [7770, -9]]]", {"7770", "(1, 0)", "(5,)"});
  check_refused("arange(5)[uint64([18446744073709551615])]", {"18446744073709551615"});
  check_refused("arange(5)[[True, False]]", {"mask", "(2,)", "(5,)"});
  check_refused("arange(5)[[0.5]]", {"float", "int64()"});
  check_refused("repeat([1, 2], [1, -3])", {"-3", "position 1"});
}

TEST_CASE("assignment through masks and arrays") {
  const auto after = [](const std::string& step) {
    return to_json(
        Job::from_text(R"j({"version": 1, "steps": ["x = reshape(arange(6), (3, 2))", "kept = x", ")j" +
                       step + R"j(", "assert sum(kept) == 15"], "print": ["x"]})j")
            .run(context())
            .at("x"));
  };
  CHECK(after("x[x > 3] = -1") == "[[0, 1], [2, 3], [-1, -1]]");
  CHECK(after("x[x > 3] = [8, 9]") == "[[0, 1], [2, 3], [8, 9]]");
  CHECK(after("x[x[:, 0] > 0] = [8, 9]") == "[[0, 1], [8, 9], [8, 9]]");
  CHECK(after("x[[0, 2, 0]] = x[::-1]") == "[[0, 1], [2, 3], [2, 3]]");
  support::check_error([&] { after("x[x > 3] = [1, 2, 3]"); }, {"(3,)", "(2,)"});
}
