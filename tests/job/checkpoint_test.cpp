#include <fmt/format.h>

#include <set>

#include "tests/support/program.hpp"

using namespace tilecl;

namespace {

/// Runs until it has been asked so often whether to suspend. Nothing unless the job completes before.
std::optional<Values> run_until(const Job& job, const Context& context, const std::filesystem::path& state,
                                int asked, const Values& given = {}) {
  try {
    return job.run(context, given, {.checkpoint = state, .should_suspend = [&] { return --asked <= 0; }});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::cancelled) throw;
    return std::nullopt;
  }
}

std::string all_results(const Values& results) {
  std::string text;
  for (const auto& [name, value] : results) text += fmt::format("{} = {}\n", name, to_json(value));
  return text;
}

/// Suspends the job at every place where it can be, and then at every eighth. Equal launches show that the
/// plans were those of the unbroken run, also where other plans would happen to give equal bits. Returns the
/// results.
std::string check_resumes(const support::Folder& folder, const std::string& text,
                          const Context& context = support::context(), bool launches_alike = true) {
  const Job job = Job::from_text(text, folder.path());
  const auto launches = [&] { return context.statistics().launches; };
  std::uint64_t start = launches();
  const std::string wanted = all_results(job.run(context));
  const std::uint64_t unbroken = launches() - start;
  start = launches();
  CHECK(all_results(job.run(context, {}, {.checkpoint = folder / "state", .checkpoint_every = 0})) == wanted);
  CHECK(launches() - start == unbroken);
  // A resumed run asks first at the place where it was suspended.
  for (const int asked : {2, 9}) {
    start = launches();
    std::optional<Values> results;
    int runs = 0;
    for (; !results && runs < 1000; ++runs) results = run_until(job, context, folder / "state", asked);
    REQUIRE(results);
    CHECK((runs > 1 || asked > 2));
    CHECK(all_results(*results) == wanted);
    if (launches_alike) CHECK(launches() - start == unbroken);
    CHECK(is_empty(folder / "state"));
  }
  return wanted;
}

std::set<std::string> array_files(const std::filesystem::path& state) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(state)) {
    if (entry.path().extension() == ".npy") names.insert(entry.path().filename());
  }
  return names;
}

}  // namespace

TEST_CASE("a run goes on from every place in nested loops and branches") {
  CHECK(check_resumes({}, R"j({"version": 1, "steps": ["n = 0", "stop = 3",
      {"for": "a", "in": "[1, 2]", "steps": [
        {"for": "b", "range": ["stop", 0, -1], "steps": ["stop = 2",
          {"if": "b == 2", "steps": ["b = 7", "n = n * 10 + a", "continue"], "else": [
            "k = 0", {"while": "k < 5", "steps": ["k += 1", {"if": "k == 2", "steps": ["break"]}, "n = n * 10 + b"]}]},
          "n = n * 10"]},
        {"for": "c", "range": [2], "steps": []}]}], "print": ["n", "k"]})j") == "k = 2\nn = 30110210\n");
}

TEST_CASE("every kind of value outlasts a checkpoint") {
  const support::Folder folder;
  folder.write("kinds.csv", "kind\nwren\nowl\nwren\n");
  const std::string results = check_resumes(folder, R"j({"version": 1,
      "inputs": {"kinds": {"path": "kinds.csv", "dtype": "category", "columns": "kind"}}, "steps": [
      "plain = (None, True, -3, 2**63 + 1, -0.0, nan, 1 + 2j, 'text', [[], (0.1,)])",
      "x = arange(4)", "a, b, c, d = bfloat16(x), float16(x), complex64(x), x > 1", "a[0] = 0.3", "b[0] = 0.3", "c[0] = 1j", "d[0] = True",
      "none = flatnonzero(x > 9)", "m = sparse(float32(x), x, x[::-1], (4, 4))", "counted = np.unique_counts(x // 2)",
      "some = kinds[1:]", "first = integers(0, 1000, 2)", "bits = float32(x).view('uint32')", "second = integers(0, 1000, 2)"],
      "print": ["plain", "a", "a.dtype", "b", "c", "d", "none", "m", "counted.counts", "some", "some == 'owl'", "some == kinds[:2]", "first", "second", "bits"]})j");
  CHECK(results.find(R"(some = ["owl", "wren"])") != std::string::npos);
}

TEST_CASE("lazy arrays, views and waiting work keep their plans") {
  const std::string job = R"j({"version": 1, "steps": [
      "x = normal((70, 90))", "x[0] = 1", "turned = (x * 3).T", "shifted = roll(x, 1, axis=0)", "huge = arange(10**12) % 7",
      "m = mean(x)", "spread = std(x, ddof=1)", "short = sum(reshape(x, (-1, 3)), axis=1)", "ordered = sort(x, axis=0)[::-1]",
      "centred = x - mean(x)", "product = exp(0.01 * (normal((256, 20)) @ normal((20, 256))))", "kept = x[x > 0]",
      "w = x[::2, 1:] + 1", "whole = sum(float16(x), axis=1, exact=True)",
      {"for": "i", "range": [3], "steps": ["centred = centred * 1.01 - mean(centred)", "w = w * 1.1", "turned = turned + 1"]},
      "again = mean(x)"],
      "print": ["sum(turned)", "sum(shifted * x)", "huge[10**11]", "m", "again", "spread", "sum(short)", "ordered[0]",
                "sum(centred)", "sum(w)", "sum(product)", "sum(kept)", "whole"]})j";
  check_resumes({}, job, support::context());
  // With a GPU's tuning, the product waits for the code that follows it.
  check_resumes({}, job, support::context({}, "gpu,matrix_units=0"));
  check_resumes({}, job, support::context("alloc=16KiB,memory=256KiB"), false);
}

TEST_CASE("replayed and repeated loops pause without changing their results") {
  const std::string results = check_resumes({}, R"j({"version": 1, "steps": [
      "x = arange(100)", "y = arange(100)", "u = uniform((9, 20)).T", "v = uniform((20, 9))",
      "w = cumsum(uniform((20, 10)), axis=0)",
      {"for": "i", "range": [1000], "steps": ["x = x + 3"]},
      {"for": "i", "range": [600], "steps": ["v = v * 0.999 + 0.01 * w[:, 1:]"]},
      {"for": "i", "range": [40], "steps": ["y = roll(y, 1) + 1", "u = u - 0.1 * mean(u)"]}],
      "print": ["x[5]", "y[45]", "sum(u)", "sum(v)"]})j");
  CHECK(results.ends_with("x[5] = 3005\ny[45] = 45\n"));
}

TEST_CASE("inputs and unchanged arrays are not written again, and other files stay") {
  const support::Folder folder;
  save(arange(support::context(), 50), folder / "x.npy");
  const Job job = Job::from_text(R"j({"version": 1, "inputs": {"x": "x.npy", "g": {}}, "steps": [
      "fixed = cumsum(x)", "y = cumsum(g)", {"for": "i", "range": [5], "steps": ["y[i] += fixed[i] + x[i] + g[i]"]}, "x[0] = 9", "n = 1"],
      "print": ["y[:3]", "x[0]"]})j",
                                 folder.path());
  const Values given{{"g", arange(support::context(), 50)}};
  const std::filesystem::path state = folder / "state";
  create_directory(state);
  folder.write("state/tilecl-checkpoint-mine.npy", "mine");
  folder.write("state/tilecl-checkpoint-77.npy", "left by a kill");
  CHECK(!run_until(job, support::context(), state, 4, given));
  const std::set<std::string> first = array_files(state);
  CHECK(!run_until(job, support::context(), state, 2, given));
  std::set<std::string> second = array_files(state);
  CHECK(first.size() == 3);
  CHECK(second.size() == 3);
  std::erase_if(second, [&](const std::string& name) { return first.contains(name); });
  REQUIRE(second.size() == 1);
  CHECK(load(support::context(), state / *second.begin()).shape() == Shape{50});
  std::optional<Values> results;
  while (!results) results = run_until(job, support::context(), state, 2, given);
  CHECK(all_results(*results) == "x[0] = 9\ny[:3] = [0, 4, 10]\n");
  CHECK(array_files(state) == std::set<std::string>{"tilecl-checkpoint-mine.npy"});
}

TEST_CASE("a changed job or a damaged checkpoint is refused by name") {
  const support::Folder folder;
  const std::map<std::string, std::string> files{
      {"x.csv", "1\n2\n"},
      {"k.h", "#define STEP 1\n"},
      {"k.cl", "#include \"k.h\"\nkernel void k(global int* y) { y[0] += STEP; }\n"},
      {"job.json",
       R"j({"version": 1, "params": {"n": 1}, "inputs": {"x": {"path": "x.csv", "dtype": "int32"}}, "steps": [
         "y = cumsum(x, dtype='int32') * 1", {"kernel": "k", "source": "k.cl", "args": ["y"], "global": 1}, "y = y + n"], "print": ["y"]})j"}};
  for (const auto& [name, text] : files) folder.write(name, text);
  const auto run = [&](int asked) {
    return run_until(Job::from_file(folder / "job.json"), support::context(), folder / "state", asked);
  };
  CHECK(!run(3));
  const auto refused = [&](const std::string& name, const std::string& from, const std::string& to,
                           const std::string& word) {
    const std::string text = folder.read(name);
    folder.write(name, std::string(text).replace(text.find(from), from.size(), to));
    support::check_error([&] { run(100); }, {"checkpoint", word});
    folder.write(name, text);
  };
  refused("x.csv", "2", "3", "the input 'x'");
  refused("k.cl", "+=", "-=", "k.cl");
  refused("k.h", "1", "2", "an include of the kernel k");
  refused("job.json", R"("n": 1)", R"("n": 1.0)", "the param 'n'");
  refused("job.json", "y + n", "y - n", "step 3");
  refused("job.json", R"("int32"})", R"("int64"})", "the options of the input 'x'");
  refused("state/tilecl-checkpoint.json", R"("version":1)", R"("version":2)", "version 2");
  refused("state/tilecl-checkpoint.json", R"("step":2)", R"("step":1)", "damaged");
  refused("state/" + *array_files(folder / "state").begin(), "\3", "\4", "damaged");
  folder.write("job.json", "// A comment is no change.\n" + files.at("job.json"));
  CHECK(all_results(run(100).value()) == "y = [3, 4]\n");
}

TEST_CASE("a run goes on under other limits, and two cannot share a folder") {
  const support::Folder folder;
  const Job job = Job::from_text(
      R"j({"version": 1, "steps": ["x = cumsum(ones(900, 'int32'))", "s = sort(-x), roll(x, 2)[0], pad(x, (2, 1), 'reflect')[0], concatenate([x, x])[900]",
      {"for": "i", "range": [4], "steps": ["x = roll(x, 1) + 1", {"print": "i"}]}], "print": ["x[4]", "s[0][0]", "s[1:]"]})j");
  CHECK(!run_until(job, support::context(), folder.path(), 6));
  const auto intrude = [&](std::string_view /*line*/) {
    support::check_error([&] { run_until(job, support::context(), folder.path(), 100); }, {"another run"});
  };
  CHECK(all_results(job.run(support::context(support::tiny_limits), {},
                            {.on_print = intrude, .checkpoint = folder.path()})) ==
        "s[0][0] = -900\ns[1:] = [899, 3, 1]\nx[4] = 5\n");
  support::check_error(
      [&] { job.run(support::context(), {}, {.checkpoint = folder.path(), .checkpoint_every = -1}); },
      {"seconds"});
}

TEST_CASE("a run keeps to the tuned set that it has begun with") {
  const support::Folder folder;
  const support::Variable cache("TILECL_CACHE_DIR", folder / "cache");
  folder.write("k.cl",
               "#if N == 1\n#error not this set\n#endif\nkernel void k(global int* y) { y[0] += N; }\n");
  const Job job = Job::from_text(
      R"j({"version": 1, "steps": ["y = zeros(1, 'int32')", {"for": "i", "range": [3], "steps": [
      {"kernel": "k", "source": "k.cl", "args": ["y"], "global": 1, "tune": {"N": [1, 2]}}]}], "print": ["y"]})j",
      folder.path());
  job.tune(support::context());
  CHECK(!run_until(job, support::context(), folder / "state", 4));
  remove_all(folder / "cache");
  CHECK(all_results(run_until(job, support::context(), folder / "state", 100).value()) == "y = [6]\n");
}

TEST_CASE("program-scope variables are refused") {
  const support::Folder folder;
  folder.write("k.cl", "global int count = 0;\nkernel void k(global int* y) { y[0] = ++count; }\n");
  const Job job = Job::from_text(R"j({"version": 1, "steps": ["y = zeros(1, 'int32')",
      {"kernel": "k", "source": "k.cl", "options": "-cl-std=CL2.0", "args": ["y"], "global": 1}]})j",
                                 folder.path());
  try {
    job.run(support::context());
  } catch (const Error& error) {
    MESSAGE("skipped, as the device has no program-scope variables: ", std::string(error.what()));
    return;
  }
  support::check_error([&] { run_until(job, support::context(), folder / "state", 100); }, {"program-scope"});
}

TEST_CASE("SIGTERM writes a checkpoint, which a full disk leaves usable") {
  const support::Folder folder;
  // The lines fill the pipe, so the job cannot end before the signal.
  folder.write(
      "job.json",
      R"j({"version": 1, "steps": ["n = 0", {"for": "i", "range": [50000], "steps": ["n += i", {"print": "i"}]},
      "x = cumsum(arange(2**21))", "n += x[3]"], "print": ["n"]})j");
  support::Outcome outcome = shell(folder, R"(mkfifo lines; tilecl run job.json --checkpoint state 2>lines &
      { read -r first; kill -TERM $!; tail -n 1; } <lines; wait $!)");
  CHECK(outcome.status == 128 + 15);
  CHECK_MESSAGE(outcome.output.find("suspended") != std::string::npos, outcome.output);
  folder.write(
      "short.json",
      R"j({"version": 1, "steps": ["n = 5", "x = cumsum(arange(2**21))", "n += x[3]"], "print": ["n"]})j");
  const support::Outcome full =
      shell(folder, "ulimit -f 8192 && tilecl run short.json --checkpoint full --checkpoint-every 0");
  CHECK(full.status == 3);
  CHECK(array_files(folder / "full").empty());
  outcome =
      shell(folder, "tilecl run short.json --checkpoint full && tilecl run job.json --checkpoint state");
  CHECK(outcome.output == "n = 11\nn = 1249975006\n");
  CHECK(outcome.says("from the checkpoint in full"));
  CHECK(!outcome.says("i = 0\n"));
}
