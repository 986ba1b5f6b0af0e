#include <algorithm>
#include <numeric>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_items;
using support::check_refused;
using support::context;
using support::json_of;
using support::Reference;
using support::typed_json_of;

namespace {

/// Rows that are empty, short, long and longer than a span, with repeated positions.
struct Triplets {
  Triplets() {
    support::Random random(1);
    for (int row = 0; row < height; ++row) {
      const int count = row == 7 ? 900 : row % 50 == 1 ? 40 : row > 100 && row < 250 ? 0 : row % 4;
      for (int at = 0; at < count; ++at) {
        rows.push_back(row);
        columns.push_back(random.between(0, width - 1));
        values.push_back(random.between(-9, 9));
      }
    }
    std::ranges::reverse(rows);
  }

  Sparse on(const Context& context) const {
    return sparse(array(context, values), array(context, rows), array(context, columns), {height, width});
  }

  Reference times(const Reference& x, bool is_transposed) const {
    const std::int64_t count = x.shape[1];
    Reference product =
        Reference::generate({is_transposed ? width : height, count}, [](const auto&) { return 0; });
    for (std::size_t at = 0; at < values.size(); ++at) {
      const auto [to, from] =
          is_transposed ? std::pair(columns[at], rows[at]) : std::pair(rows[at], columns[at]);
      for (std::int64_t column = 0; column < count; ++column)
        product.items[to * count + column] += values[at] * x.items[from * count + column];
    }
    return product;
  }

  static constexpr int height = 300;
  static constexpr int width = 700;
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<float> values;
};

const char* const example = "sparse([1.0, 2, 3, 4], [2, 0, 2, 2], [1, 2, 0, 1], (3, 3))";

std::string with_example(const std::string& expression) {
  return typed_json_of(expression, {{"A", evaluate(context(), example)}});
}

}  // namespace

TEST_CASE("products across spans, bands and windows") {
  const Triplets triplets;
  const auto dense = [](std::int64_t rows, std::int64_t columns) {
    return Reference::generate({rows, columns}, [](const auto& at) { return (at[0] * 7 + at[1]) % 11 - 5; });
  };
  for (const Context& on : {context({}, "cpu"), context(support::tiny_limits, "cpu"),
                            context({}, "gpu,sparse_share=256"), context(support::tiny_limits, "gpu")}) {
    const Sparse a = triplets.on(on);
    for (const std::int64_t columns : {1, 11}) {
      const Reference x = dense(Triplets::width, columns);
      check_items(matmul(a, x.on(on, DType::float32)), triplets.times(x, false));
    }
    const Reference y = dense(Triplets::height, 1);
    check_items(matmul(transpose(a), y.on(on, DType::float32)), triplets.times(y, true));
  }
}

TEST_CASE("sparse matrices in expressions") {
  CHECK(with_example("A") ==
        R"({"shape": [3, 3], "data": [2.0, 3.0, 5.0], "indices": [2, 0, 1], "indptr": [0, 1, 1, 3]})");
  CHECK(with_example("A.T.indices") == "int32 [2, 2, 0]");
  CHECK(with_example("[1, 1, 1] @ A") == support::widest_real() + " [3.0, 5.0, 2.0]");
  CHECK(with_example("int8(A) @ int8([100, 0, 1])") == "int8 [2, 0, 44]");
  CHECK(with_example("todense(permute(A, [2, 0]))") == support::widest_real() + " [[0.0, 3.0], [2.0, 0.0]]");
  CHECK(json_of("sparse([], [], [], (2, 3)).T @ ones(2)") == "[0.0, 0.0, 0.0]");
  CHECK(json_of("sparse(1, [0], [2**40 - 1], (1, 2**40)).indices") == "[1099511627775]");
  check_refused("sparse([1, 1], [0, -1], [0, 0], (2, 2))", {"row -1", "position 1"});
  check_refused("sparse([1], [0.0], [0], (2, 2))", {"integers", "float"});
  check_refused(std::string(example) + " @ ones(4)", {"(3, 3)", "(4,)"});
  check_refused(std::string(example) + " ** 2", {"sparse", "todense"});
}

TEST_CASE("rcm restores shuffled chains") {
  constexpr int count = 200;
  std::vector<int> names(count);
  std::iota(names.begin(), names.end(), 0);
  std::ranges::shuffle(names, support::Random(1).engine());
  const Array nodes = array(context(), names);
  // Two chains, each given in one direction only, and a node alone.
  const Array links = flatnonzero(arange(context(), count - 2) != 80);
  const Sparse a = sparse(full(context(), {}, 1.0), nodes[links], nodes[links + 1], {count, count});
  const Array order = rcm(a);
  std::vector<int> visited = order.to_vector<int>();
  CHECK(std::ranges::is_permutation(visited, names));
  for (const std::int64_t at : flatnonzero(todense(permute(a, order))).to_vector<std::int64_t>())
    CHECK(std::abs(at / count - at % count) == 1);
}

TEST_CASE("Matrix Market's coordinates") {
  const support::Folder folder;
  const auto path = [&](const std::string& rest) {
    return folder.write("m.mtx", "%%MatrixMarket matrix coordinate " + rest);
  };
  const auto loaded = [&](const std::string& rest, const LoadOptions& options = {}) {
    return to_json(todense(load_sparse(context(), path(rest), options)));
  };
  CHECK(loaded("real general\r\n%\r\n\r\n1 2 3\r\n1 2 1.5\r\n  1\t1 -1\r\n1 2 1") == "[[-1.0, 2.5]]");
  CHECK(loaded("pattern symmetric\n2 2 2\n1 1\n2 1\n") == "[[1.0, 1.0], [1.0, 0.0]]");
  CHECK(loaded("integer skew-symmetric\n2 2 1\n1 2 5\n") == "[[0.0, 5.0], [-5.0, 0.0]]");
  CHECK(loaded("complex hermitian\n2 2 1\n2 1 2 3\n") ==
        "[[[0.0, 0.0], [2.0, -3.0]], [[2.0, 3.0], [0.0, 0.0]]]");
  CHECK(loaded("integer general\n1 1 1\n1 1 9007199254740993\n", {.dtype = DType::int64}) ==
        "[[9007199254740993]]");
  CHECK(loaded("real symmetric\n1 1 0\n") == "[[0.0]]");
  CHECK(load_value(context("fp64=off"), path("real general\n1 1 0\n")).sparse()->dtype() == DType::float32);
  const auto check_bad = [&](const std::string& rest, const std::vector<std::string>& words) {
    support::check_error([&] { loaded(rest); }, words);
  };
  check_bad("real general\n2 2 1\n0 1 1\n", {"line 3", "row 0"});
  check_bad("real general\n2 2 2\n1 1\n2 2 1 1\n", {"line 3", "fewer numbers"});
  check_bad("pattern general\n2 2 1\n1 1 7\n", {"line 3", "more numbers"});
  check_bad("real general\n2 2 2\n1 1 1\n", {"truncated"});
  check_bad("real general\n2 2 999999999999\n", {"truncated"});
  check_bad("real symmetric\n2 2 2\n1 2 1\n2 1 1\n", {"line 4", "both"});
  support::check_error([&] { load(context(), path("real general\n1 1 0\n")); }, {"load_sparse"});
}
