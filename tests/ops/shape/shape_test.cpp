#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_refused;
using support::json_of;
using support::Reference;
using support::typed_json_of;

TEST_CASE("creation") {
  CHECK(typed_json_of("array([[1, 2.5], [True, 0]])") ==
        support::widest_real() + " [[1.0, 2.5], [1.0, 0.0]]");
  CHECK(typed_json_of("array([])") == support::widest_real() + " []");
  CHECK(typed_json_of("arange(10, 0, -4)") == "int64 [10, 6, 2]");
  CHECK(typed_json_of("arange(1, 2, 0.25)") == support::widest_real() + " [1.0, 1.25, 1.5, 1.75]");
  CHECK(json_of("arange(5, 0).shape, zeros(1e11).size") == "[[0], 100000000000]");
  CHECK(json_of("linspace(0, 0.3, 4)[-1], linspace(0, 1, 2, endpoint=False)") == "[0.3, [0.0, 0.5]]");
  CHECK(json_of("eye(2, 3, 1, dtype=int8)") == "[[0, 1, 0], [0, 0, 1]]");
  CHECK(typed_json_of("full((2, 2), [1, 2])") == "int64 [[1, 2], [1, 2]]");
  CHECK(typed_json_of("zeros_like(uint8([1]))") == "uint8 [0]");
  check_refused("array([[1, 2], [3]])", {"unequal"});
  check_refused("zeros((2, -1))", {"negative"});
  check_refused("zeros(2.5)", {"whole", "2.5"});
  check_refused("zeros((2**40, 2**40))", {"limit"});
  check_refused("arange(0, 5, 0)", {"step"});
  check_refused("zeros(1, dtype='flaot32')", {"did you mean 'float32'"});
}

TEST_CASE("basic indexing") {
  const Values names{{"m", evaluate(support::context(), "reshape(arange(12), (3, -1))")}};
  CHECK(json_of("m[-1, 1:], m[::-2, 0], m[1, 9:-9:-3], m[argmax(m[0]) - 2][0]", names) ==
        "[[9, 10, 11], [8, 0], [7, 4], 4]");
  CHECK(json_of("m[None, ..., None, 0].shape, m[2:1].shape, m[()].shape", names) ==
        "[[1, 3, 1], [0, 4], [3, 4]]");
  check_refused("zeros((3, 4))[0, -5]", {"-5", "(3, 4)"});
  check_refused("zeros(3)[0, 0]", {"too many"});
  check_refused("zeros(3)[::0]", {"step"});
  check_refused("reshape(zeros(6), (4, -1))", {"(6,)", "(4, -1)"});
}

TEST_CASE("joining, rolling and padding") {
  CHECK(typed_json_of("concatenate((int8([[1], [2]]), uint8([[3, 4], [5, 6]])), axis=-1)") ==
        "int16 [[1, 3, 4], [2, 5, 6]]");
  CHECK(json_of("stack(([1, 2], [3, 4]), axis=1)") == "[[1, 3], [2, 4]]");
  CHECK(json_of("roll([[1, 2], [3, 4]], 5), roll([[1, 2], [3, 4]], (1, -1), axis=(0, 1))") ==
        "[[[4, 1], [2, 3]], [[4, 3], [2, 1]]]");
  CHECK(json_of("pad([1, 2], (1, 2), constant_values=(7, 8))") == "[7, 1, 2, 8, 8]");
  CHECK(json_of("pad([[1, 2]], ((1, 0), (0, 1)), 'edge')") == "[[1, 2, 2], [1, 2, 2]]");
  CHECK(json_of("pad([1, 2, 3], (5, 3), 'reflect')") == "[2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2]");
  CHECK(json_of("pad([1, 2, 3], (4, 1), 'symmetric')") == "[3, 3, 2, 1, 1, 2, 3, 3]");
  CHECK(json_of("pad([1, 2, 3], (4, 1), 'wrap')") == "[3, 1, 2, 3, 1, 2, 3, 1]");
  check_refused("concatenate((zeros((1, 2)), zeros((1, 3))))", {"(1, 2)", "(1, 3)"});
  check_refused("sliding_window_view(zeros(3), 4)", {"(4,)", "(3,)"});
}

TEST_CASE("a transpose, and block means, of any size") {
  for (const Context& on : support::every_context()) {
    const Reference table =
        Reference::generate({68, 132}, [](const auto& at) { return at[0] * 1000 + at[1]; });
    const Array x = table.on(on, DType::float32);
    support::check_items(transpose(x).eval(),
                         Reference::generate({132, 68}, [](const auto& at) { return at[1] * 1000 + at[0]; }));
    support::check_items(
        mean(reshape(x, {17, 4, 33, 4}), {{1, 3}}),
        Reference::generate({17, 33}, [](const auto& at) { return at[0] * 4000 + at[1] * 4 + 1501.5; }));
  }
}
