#include <fmt/format.h>

#include <numeric>

#include "host/graph/node.hpp"
#include "tests/support/program.hpp"

// The steps that print, save and loop over a list.
using namespace tilecl;

namespace {

using Lines = std::vector<std::string>;

Job job_with(const support::Folder& folder, const std::string& steps, const std::string& more = {}) {
  return Job::from_text(R"({"version": 1, "steps": [)" + steps + "]" + more + "}", folder.path());
}

/// Whatever runs also has to pass the check, which leaves no file.
Lines lines_of(const support::Folder& folder, const std::string& steps, const std::string& more = {},
               const Context& on = support::context()) {
  const Job job = job_with(folder, steps, more);
  const Lines before = folder.names();
  job.check();
  CHECK(folder.names() == before);
  Lines lines;
  job.run(on, {}, {.on_print = [&](std::string_view line) { lines.emplace_back(line); }});
  return lines;
}

std::string saved_items(const std::filesystem::path& path, const LoadOptions& options = {}) {
  return support::typed_json_of("x", {{"x", load(support::context(), path, options)}});
}

}  // namespace

TEST_CASE("a loop takes the items of lists, tuples and arrays, and may jump") {
  const auto seen = [](const std::string& items, const std::string& before = {}) {
    return lines_of({},
                    R"({"for": "r", "in": )" + items + R"(, "steps": [)" + before + R"({"print": ["r"]}]})");
  };
  CHECK(seen(R"("[1, 2.5, 'a', (3, 4)]")") == Lines{"r = 1", "r = 2.5", "r = a", "r = (3, 4)"});
  CHECK(seen(R"([1, "1 + 1"])") == Lines{"r = 1", "r = 2"});
  CHECK(seen(R"j("reshape(arange(4), (2, 2))")j") == Lines{"r = [0, 1]", "r = [2, 3]"});
  CHECK(seen("[]").empty());
  CHECK(seen("[1, 2, 3, 4]",
             R"({"if": "r == 1", "steps": ["continue"]}, {"if": "r == 4", "steps": ["break"]},)") ==
        Lines{"r = 2", "r = 3"});
  CHECK(
      lines_of(
          {},
          R"j("x = arange(3)", {"for": "r", "in": "x", "steps": ["x[:] = 7", {"print": "r"}]}, {"print": "r"})j") ==
      Lines{"r = 0", "r = 1", "r = 2", "r = 2"});
}

TEST_CASE("a line has all its items, and is a notice unless it has a callback") {
  CHECK(lines_of({}, R"j("x = reshape(arange(4), (2, 2))", {"print": ["'now'", "x", "max(x)"]})j") ==
        Lines{"now, x = [[0, 1], [2, 3]], max(x) = 3"});
  Lines notices;
  const Context context({.on_notice = [&](std::string_view text) { notices.emplace_back(text); }});
  job_with({}, R"({"for": "i", "range": [12], "steps": [{"print": ["1 + 1"]}]})").run(context);
  CHECK(std::ranges::count(notices, "1 + 1 = 2") == 12);
}

TEST_CASE("each frame has the items of its own pass, however the loop is written") {
  constexpr int passes = 120;
  constexpr int items = 700;
  const std::string step = R"j("x[1:] = (x[1:] + x[:-1]) % 1009")j";
  const std::string save = R"({"save": {"x": "a/b/x_{i:04}.npy"}})";
  const std::string flat = fmt::format(
      R"({{"for": "i", "range": [1, {}], "steps": [{}, {{"if": "i % 40 == 0", "steps": [{}]}}]}})",
      passes + 1, step, save);
  const std::string nested = fmt::format(
      R"({{"for": "i", "range": [40, {}, 40], "steps": [{{"for": "j", "range": [40], "steps": [{}]}}, {}]}})",
      passes + 1, step, save);
  for (const char* limits : {"", support::tiny_limits}) {
    for (const std::string& loop : {flat, nested}) {
      const support::Folder folder;
      const Context& context = support::context(limits);
      const std::uint64_t activity = detail::engine_of(context)->activity();
      lines_of(folder, fmt::format(R"j("x = arange({})", {})j", items, loop), {}, context);
      // Most passes are replayed.
      if (*limits == '\0') CHECK(detail::engine_of(context)->activity() - activity < passes);
      std::vector<std::int64_t> x(items);
      std::iota(x.begin(), x.end(), 0);
      for (int pass = 1; pass <= passes; ++pass) {
        for (int at = items - 1; at > 0; --at) x[at] = (x[at] + x[at - 1]) % 1009;
        if (pass % 40 == 0)
          CHECK(load(context, folder / fmt::format("a/b/x_{:04}.npy", pass)).to_vector<std::int64_t>() == x);
      }
    }
  }
}

TEST_CASE("rare branches may change a replayed loop's variables, and leave it") {
  const Lines lines =
      lines_of({}, R"j("x = zeros(40, 'int64')", "hits = 0", {"for": "i", "range": [1000], "steps": [
      {"if": "i % 30 == 29", "steps": ["hits += 1", "x = x * 2", {"print": "x[0]"}]},
      {"if": "100 // (200 - i) > 0", "steps": ["break"]},
      "x = roll(x, 1) + 1", "twice = 2 * x"]}, {"print": ["i", "hits", "twice[0]"]})j");
  CHECK(lines == Lines{"x[0] = 58", "x[0] = 176", "x[0] = 412", "i = 100, hits = 3, twice[0] = 846"});
}

TEST_CASE("a save step takes the formats and options of outputs") {
  const support::Folder folder;
  folder.write("kinds.csv", "kind\nwren\nowl\n");
  lines_of(
      folder, R"j({"for": "i", "in": [-3, 0.5], "steps": [
      "x = reshape(arange(4), (2, 2)) + 2 * (i > 0)", "half = bfloat16(x)", "y = x", "image = x", "raw = int8(x)", "none = x[:0]",
      {"save": {"x": {"path": "{name}.h5", "key": "at{i}"}, "half": "{{{i:04}}}.npy", "raw": "last.bin", "none": "none.npy",
                "image": {"path": "{i}.png", "range": "(0, 255)"}, "kinds": {"path": "out.csv", "labels": "kinds", "columns": ["k"]}}},
      {"save": {"x": "both.npz", "y": "both.npz"}}]})j",
      R"(, "params": {"name": "all"}, "inputs": {"kinds": {"path": "kinds.csv", "dtype": "category", "columns": "kind"}})");
  CHECK(saved_items(folder / "all.h5", {.key = "at-3"}) == "int64 [[0, 1], [2, 3]]");
  CHECK(saved_items(folder / "all.h5", {.key = "at0.5"}) == "int64 [[2, 3], [4, 5]]");
  CHECK(saved_items(folder / "{-003}.npy") == "float32 [[0.0, 1.0], [2.0, 3.0]]");
  CHECK(saved_items(folder / "0.5.png") == "uint8 [[2, 3], [4, 5]]");
  CHECK(saved_items(folder / "both.npz", {.key = "y"}) == "int64 [[2, 3], [4, 5]]");
  CHECK(saved_items(folder / "none.npy") == "int64 []");
  CHECK(folder.read("last.bin") == "\2\3\4\5");
  CHECK(folder.read("out.csv") == "k\nwren\nowl\n");
}

TEST_CASE("wrong steps are refused without running") {
  const auto refused = [](const std::string& step, const std::vector<std::string>& words) {
    CAPTURE(step);
    support::check_error([&] { job_with({}, R"j("x = arange(3)", )j" + step).check(); }, words);
  };
  refused(R"({"for": "r", "in": "3", "steps": []})", {"'in'", "list"});
  refused(R"({"for": "r", "in": [1], "range": [1], "steps": []})", {"either"});
  refused(R"({"for": "r", "in": [1], "steps": ["y = x @ r"]})", {"step 2.1"});
  refused(R"({"print": ["y"]})", {"unknown name 'y'"});
  refused(R"({"print": [1]})", {"string"});
  refused(R"({"print": ["x[:, 1]"]})", {"step 2"});
  refused(R"({"save": ["x"]})", {"'save'", "object"});
  refused(R"({"save": {"x + 1": "x.npy"}})", {"bare name"});
  refused(R"({"save": {"x": "x.xyz"}})", {"has to end in"});
  refused(R"({"save": {"x": "{j}.npy"}})", {"unknown name 'j'"});
  refused(R"({"save": {"x": "{x}.npy"}})", {"{x}", "a number"});
  refused(R"({"save": {"x": "{x:4d}.npy"}})", {"{i:04}"});
  refused(R"({"save": {"x": "{x.npy"}})", {"lone '{'"});
  refused(R"("y = x", {"save": {"x": "x.npy", "y": "x.npy"}})", {"also the path"});
  refused(R"({"save": {"x": "x.png"}})", {"PNG"});
  refused(R"({"save": {"x": {"path": "x.csv", "labels": "none"}}})", {"labels"});
}

TEST_CASE("frames outlast a later failure, and one that cannot be written is the job's error") {
  const support::Folder folder;
  support::check_error(
      [&] { lines_of(folder, R"j("x = arange(3)", {"save": {"x": "x.npy"}}, "assert sum(x) < 0")j"); },
      {"assertion"}, ErrorKind::assertion);
  CHECK(saved_items(folder / "x.npy") == "int64 [0, 1, 2]");
  support::check_error([&] { lines_of(folder, R"j("x = arange(3)", {"save": {"x": "x.npy/x.npy"}})j"); },
                       {"folder", "x.npy"});
  folder.write(
      "job.json",
      R"j({"version": 1, "steps": ["x = arange(2**21)", {"save": {"x": "x.npy"}}, "y = 1"], "outputs": {"y": "y.npy"}})j");
  const support::Outcome outcome = shell(folder, "ulimit -f 8192 && tilecl run job.json");
  CHECK(outcome.status == 3);
  CHECK(outcome.says("x.npy"));
  CHECK(folder.names() == Lines{"job.json", "x.npy"});
  CHECK(saved_items(folder / "x.npy") == "int64 [0, 1, 2]");
}
