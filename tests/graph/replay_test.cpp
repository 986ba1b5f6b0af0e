#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "host/graph/node.hpp"
#include "tests/support/support.hpp"

// Loops of a job whose later passes run from the commands of earlier ones.
using namespace tilecl;

namespace {

using Integers = std::vector<std::int64_t>;

struct LoopState {
  Integers a;
  Integers b;
  Integers c;
};

constexpr std::int64_t loop_items = 96;
constexpr std::int64_t modulus = 1009;

LoopState first_state() {
  support::Random random(11);
  LoopState state;
  for (Integers* items : {&state.a, &state.b, &state.c})
    std::generate_n(std::back_inserter(*items), loop_items, [&] { return random.between(0, modulus - 1); });
  return state;
}

Integers items_from(const std::function<std::int64_t(std::int64_t)>& item) {
  Integers items;
  for (std::int64_t at = 0; at < loop_items; ++at) items.push_back(item(at) % modulus);
  return items;
}

std::int64_t previous(const Integers& items, std::int64_t at) {
  return items[(at + loop_items - 1) % loop_items];
}

/// Checks the variables after the loop, and that the caller's arrays are as they were. Returns whether most
/// passes were replayed.
bool is_replayed(const Context& context, const std::string& body, const std::function<void(LoopState&)>& pass,
                 int passes = 203) {
  CAPTURE(body);
  const LoopState first = first_state();
  // The sums leave the items only on the device.
  const Values given{{"a", (array(context, first.a) + 0).eval()},
                     {"b", (array(context, first.b) + 0).eval()},
                     {"c", (array(context, first.c) + 0).eval()}};
  const Job job = Job::from_text(fmt::format(R"({{"version": 1, "inputs": {{"a": {{}}, "b": {{}}, "c": {{}}}},
      "steps": [{{"for": "i", "range": [{}], "steps": [{}]}}], "print": ["a", "b", "c"]}})",
                                             passes, body));
  const std::uint64_t activity = detail::engine_of(context)->activity();
  const Values results = job.run(context, given);
  const bool replayed =
      detail::engine_of(context)->activity() - activity < static_cast<std::uint64_t>(passes);

  LoopState expected = first;
  for (int count = 0; count < passes; ++count) pass(expected);
  for (const auto& [name, member] :
       {std::pair("a", &LoopState::a), {"b", &LoopState::b}, {"c", &LoopState::c}}) {
    CHECK(results.at(name).array()->to_vector<std::int64_t>() == expected.*member);
    CHECK(given.at(name).array()->to_vector<std::int64_t>() == first.*member);
  }
  return replayed;
}

constexpr const char* mixing_steps =
    R"j("t = roll(a, 1) + b", "a = (t + sum(t * c)) % 1009", "b = (b + a) % 1009")j";

void mix(LoopState& s) {
  std::int64_t total = 0;
  for (std::int64_t at = 0; at < loop_items; ++at) total += (previous(s.a, at) + s.b[at]) * s.c[at];
  s.a = items_from([&](auto at) { return previous(s.a, at) + s.b[at] + total; });
  s.b = items_from([&](auto at) { return s.b[at] + s.a[at]; });
}

}  // namespace

TEST_CASE("a loop of reductions and stencils is replayed, for any number of passes") {
  for (const char* tuning : {"cpu", "gpu"}) {
    const Context& context = support::context({}, tuning);
    CHECK(is_replayed(context, mixing_steps, mix));
    for (const int passes : {9, 10, 11, 12, 13}) is_replayed(context, mixing_steps, mix, passes);
    CHECK(is_replayed(context, mixing_steps, mix, 1500));
  }
  CHECK_FALSE(is_replayed(support::context(support::tiny_limits), mixing_steps, mix));
}

TEST_CASE("a replayed loop may hand its arrays on, and write them in place") {
  const Context& context = support::context();
  CHECK(is_replayed(context, R"j("a, b, c = b, c, (a + roll(c, 1)) % 1009")j", [](LoopState& s) {
    s = {s.b, s.c, items_from([&](auto at) { return s.a[at] + previous(s.c, at); })};
  }));
  CHECK(is_replayed(context, R"j("a[1:] = (a[:-1] + a[1:] + 1) % 1009")j", [](LoopState& s) {
    s.a = items_from([&](auto at) { return at == 0 ? s.a[0] : s.a[at - 1] + s.a[at] + 1; });
  }));
  is_replayed(context, R"j("a[:] = (b + c) % 1009", "a, b, c = b, c, a")j", [](LoopState& s) {
    s = {s.b, s.c, items_from([&](auto at) { return s.b[at] + s.c[at]; })};
  });
  is_replayed(context, R"j("a = (roll(a, 1) + b) % 1009", "b = a")j", [](LoopState& s) {
    s.b = s.a = items_from([&](auto at) { return previous(s.a, at) + s.b[at]; });
  });
  is_replayed(context, R"j("a = cumsum(a + 1) % 1009")j", [](LoopState& s) {
    std::partial_sum(s.a.begin(), s.a.end(), s.a.begin());
    s.a = items_from([&](auto at) { return s.a[at] + at + 1; });
  });
}

TEST_CASE("a loop of a user's kernel is replayed without touching the caller's arrays") {
  const support::Folder folder;
  const std::filesystem::path source = folder.write("step.cl", R"(
      kernel void step_on(global long* a, global const long* b) {
        a[get_global_id(0)] = (a[get_global_id(0)] + b[(get_global_id(0) + 95) % 96]) % 1009;
      })");
  const std::string body = fmt::format(
      R"({{"kernel": "step_on", "source": "{}", "args": ["a", "b"], "global": [96]}}, "a, b, c = b, c, a")",
      source.string());
  CHECK(is_replayed(support::context(), body, [](LoopState& s) {
    s = {s.b, s.c, items_from([&](auto at) { return s.a[at] + previous(s.b, at); })};
  }));
}

TEST_CASE("a loop whose passes ask the host is not replayed") {
  CHECK_FALSE(is_replayed(
      support::context(), R"j("a = (roll(a, 1) + (1 if a[0] < 900 else 2)) % 1009")j", [](LoopState& s) {
        s.a = items_from([&](auto at) { return previous(s.a, at) + (s.a[0] < 900 ? 1 : 2); });
      }));
}

TEST_CASE("an inner loop is replayed, and a short one with its outer loop") {
  for (const int inner : {2, 30}) {
    const std::string body =
        fmt::format(R"({{"for": "j", "range": [{}], "steps": [{}]}})", inner, mixing_steps);
    is_replayed(
        support::context(), body,
        [=](LoopState& s) {
          for (int count = 0; count < inner; ++count) mix(s);
        },
        23);
  }
}

TEST_CASE("loops that differ only in their replayed passes have different reductions") {
  const auto loop = [](const char* name, int passes) {
    return fmt::format(R"j("{0} = x", {{"for": "i", "range": [{1}], "steps": ["{0} = {0}[::-1] + 1"]}})j",
                       name, passes);
  };
  const Values results = Job::from_text(fmt::format(R"j({{"version": 1, "steps": ["x = arange(96)", {}, {}],
      "print": ["sum(u)", "sum(v)"]}})j",
                                                    loop("u", 100), loop("v", 200)))
                             .run(support::context());
  CHECK(to_json(results.at("sum(u)")) == "14160");
  CHECK(to_json(results.at("sum(v)")) == "23760");
}

TEST_CASE("another thread's work is not replayed") {
  const Context& context = support::context();
  Array count = zeros(context, {loop_items}, DType::int64).eval();
  std::int64_t steps = 0;
  {
    const std::jthread other([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++steps) count = (count + 1).eval();
    });
    for (int round = 0; round < 5; ++round) is_replayed(context, mixing_steps, mix, 40);
  }
  CHECK(count.to_vector<std::int64_t>() == Integers(loop_items, steps));
}
