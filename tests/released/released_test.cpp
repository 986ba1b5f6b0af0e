#include <fstream>
#include <nlohmann/json.hpp>

#include "host/driver/tuning.hpp"
#include "host/graph/node.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "host/passes/tuning.hpp"
#include "runtime/base/file.hpp"
#include "runtime/program/stored_tuning.hpp"
#include "tests/support/program.hpp"

using namespace tilecl;

namespace {

const std::filesystem::path released = SOURCE_FOLDER "/tests/released";

std::string stored_text(const std::string& name) {
  return runtime::File::open(released / "stored" / name).text();
}

/// Runs a command beside copies of the jobs, and compares what it prints with what the release did.
void check_prints(const support::Folder& folder, const std::string& command, const std::string& stored) {
  using std::filesystem::copy_options;
  copy(released / "jobs", folder.path(), copy_options::recursive | copy_options::skip_existing);
  const support::Outcome outcome = shell(folder, command);
  INFO(command, ": ", outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.output == stored_text(stored));
}

void check_outputs(const std::filesystem::path& folder) {
  const auto items = [&](const char* name, const LoadOptions& options = {}) {
    return support::typed_json_of("x", {{"x", load(support::context(), folder / name, options)}});
  };
  CHECK(items("grid.npy") == "float32 [[0.0, 0.5, 1.0], [1.5, 2.0, 2.5]]");
  CHECK(items("both.h5", {.key = "flags"}) == "bool [[false, false, false], [true, true, true]]");
  CHECK(items("both.h5", {.key = "waves/first"}) == "complex64 [[0.0, 1.0], [0.5, 1.0], [1.0, 1.0]]");
  CHECK(items("image.png") == "uint8 [[0, 50, 100], [150, 200, 250]]");
  CHECK(items("counts.bin", {.dtype = DType::int64}) == "int64 [1, 2, 1]");
  CHECK(items("table.csv", {.dtype = DType::float32, .column = "c"}) == "float32 [1.0, 2.5]");
  const Categories kinds = load_categories(support::context(), {{folder / "kinds.csv", {.column = "kind"}}});
  CHECK(kinds.labels == std::vector<std::string>{"007", "gull", "tern, arctic"});
  CHECK(kinds.codes[0].to_vector<int>() == std::vector{0, 1, 1, 2});
  CHECK(nlohmann::json::parse(std::ifstream(folder / "masses.json")) == nlohmann::json{3.5, 2000, 110});
}

}  // namespace

TEST_CASE("programs of the first release print what they did then") {
  check_prints({}, "tilecl-test-released-c", "program_in_c.txt");
  check_prints({}, "tilecl-test-released-cpp", "program_in_cpp.txt");
}

TEST_CASE("the library keeps the name that built programs ask for") {
  const support::Folder folder;
  CHECK(shell(folder, "ldd \"$(command -v tilecl-test-released-c)\"").output.find("libtilecl.so.0 =>") !=
        std::string::npos);
}

TEST_CASE("jobs of the first release print and write what they did then") {
  const support::Folder folder;
  check_prints(folder, "tilecl run steps.json --param n=5 --json", "steps.txt");
  check_prints(folder, "tilecl run own.json --limit alloc=1KiB --json", "own.txt");
  check_prints(folder, "tilecl run files.json --input mass=birds.csv --output grid=grid.npy", "files.txt");
  check_outputs(folder.path());
}

TEST_CASE("outputs of the first release open") { check_outputs(released / "stored"); }

TEST_CASE("a checkpoint of the first format goes on") {
  const support::Folder folder;
  copy(released / "stored" / "checkpoint", folder / "state");
  check_prints(folder, "tilecl run long.json --checkpoint state --json", "long.txt");
  CHECK(!exists(folder / "10"));
  CHECK(exists(folder / "100" / "x.npy"));
}

TEST_CASE("a tuning file of the first release is found and used") {
  const support::Folder cache;
  const support::Variable folder("TILECL_CACHE_DIR", cache.path());
  const support::Variable no_tuning("TILECL_TUNING", "");
  const std::string name = "tuning-306d519ebeaaacc8.json";
  const auto record = nlohmann::json::parse(stored_text(name));
  runtime::Description tuned;
  tuned.name = record.at("device");
  tuned.platform = record.at("platform");
  CHECK(runtime::tuning_path(tuned).filename() == name);

  const auto& device = *detail::engine_of(support::context())->devices().front();
  copy_file(released / "stored" / name, runtime::tuning_path(device.description()));
  const Context context;
  CHECK(detail::engine_of(context)->devices().front()->tuning()[tunables::map_steps] ==
        record.at("values").at("map_steps"));
  CHECK(sum(arange(context, 100000)).item<std::int64_t>() == 4999950000);
}

TEST_CASE("the first release's tuning names still set their values") {
  const auto record = nlohmann::json::parse(stored_text("tuning-306d519ebeaaacc8.json"));
  for (const auto& item : record.at("values").items()) {
    CAPTURE(item.key());
    CHECK(runtime::Tunable::named(item.key()) != nullptr);
  }
  // These have other names today. Each value differs from that of the record "gpu".
  std::vector<std::string> ignored;
  const runtime::Tuning tuning(
      {}, "gpu,ahead_side=32,ahead_first=1,ahead_depth=16,ahead_crew_bytes=512,fold_least_team=2", ignored);
  CHECK(ignored.empty());
  CHECK(tuning[tunables::prefetch_side] == 32);
  CHECK(tuning[tunables::prefetch_first] == 1);
  CHECK(tuning[tunables::prefetch_depth] == 16);
  CHECK(tuning[tunables::prefetch_row_bytes] == 512);
  CHECK(tuning[tunables::fold_least_work_items] == 2);
}
