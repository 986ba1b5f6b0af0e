#include <atomic>
#include <cstring>

#include "tests/support/support.hpp"

// What a binding for another language needs.
using namespace tilecl;

TEST_CASE("functions are called by name, and errors have causes") {
  const Context& on = support::context();
  const Array x = reshape(arange(on, 4), {2, 2});
  CHECK(to_json(call_function(on, "np.sum", {x, 1, true}, {"keepdims"})) == "[[1], [5]]");
  const auto cause_of = [&](const std::string& expression) {
    try {
      evaluate(on, expression, {{"x", x}});
    } catch (const Error& error) {
      return std::optional(error.cause());
    }
    return std::optional<ErrorCause>();
  };
  CHECK(cause_of("x[2]") == ErrorCause::index);
  CHECK(cause_of("x.sum(2)") == ErrorCause::axis);
  CHECK(cause_of("x.sum(initial=1)") == ErrorCause::unsupported);
  CHECK(cause_of("int8(x) + 300") == ErrorCause::overflow);
  CHECK(cause_of("x.reshape(3)") == ErrorCause::none);
}

TEST_CASE("an array is read on demand, and should_stop ends only the call in hand") {
  std::atomic<std::int64_t> items_read = 0;
  std::atomic<std::int64_t> most_items = 5000;
  const Context on({.limits = support::tiny_limits, .should_stop = [&] { return items_read > most_items; }});
  const Array x =
      on_demand(on, DType::int64, {100, 200}, [&](std::int64_t first, std::span<std::byte> items) {
        for (std::size_t at = 0; at < items.size(); at += sizeof first, ++first, ++items_read)
          std::memcpy(&items[at], &first, sizeof first);
      });
  CHECK(items_read == 0);
  support::check_error([&] { sum(x).item<std::int64_t>(); }, {"cancelled"}, ErrorKind::cancelled);
  CHECK(items_read < 20000);
  most_items = INT64_MAX;
  CHECK(sum(x).item<std::int64_t>() == 20000 * 19999 / 2);
}

TEST_CASE("arrays that are evaluated together share a kernel") {
  const Context& on = support::context();
  const Array x = array(on, std::vector{1.0F, 2.0F});
  const Array first = x * 3;
  const Array second = first + 1;
  const std::uint64_t before = on.statistics().launches;
  eval_together({second, first});
  CHECK(first.to_vector<float>() == std::vector{3.0F, 6.0F});
  CHECK(second.to_vector<float>() == std::vector{4.0F, 7.0F});
  CHECK(on.statistics().launches - before == 1);
}
