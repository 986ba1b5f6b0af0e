#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>

#include "report.hpp"

namespace {

int run(int count, char** arguments) {
  bench::Settings settings;
  std::string json;
  CLI::App app("Times tilecl beside its peers, and checks every result.", "tilecl-bench");
  app.add_option("CASE", settings.cases,
                 "The cases to run, as docs/performance.md names them; by default all");
  app.add_option("--device", settings.device, "As for tilecl");
  app.add_option("--tuning", settings.tunings, "Runs tilecl with this tuning; repeat it to compare several")
      ->allow_extra_args(false);
  app.add_option("--shrink", settings.shrink, "Halves the data this many times")->check(CLI::Range(0, 16));
  app.add_option("--seconds", settings.seconds, "The time to spend on each figure")
      ->check(CLI::PositiveNumber);
  app.add_option("--json", json, "Also writes the figures to this file");
  CLI11_PARSE(app, count, arguments);

  bench::Suite suite(settings, [&](const bench::Suite& so_far) {
    std::cout << latest_rows(so_far) << std::flush;
    if (!json.empty() && !(std::ofstream(json) << as_json(so_far)).flush())
      throw std::runtime_error("cannot write " + json);
  });
  bench::measure_core(suite);
  bench::measure_exact_sums(suite);
  bench::measure_kernels(suite);
  bench::measure_selection(suite);
  bench::measure_order(suite);
  bench::measure_algebra(suite);
  bench::measure_streaming(suite);
  for (const std::string& name : settings.cases) {
    if (std::ranges::count(suite.measurements(), name, &bench::Measurement::name) == 0) {
      throw std::runtime_error("there is no case '" + name + "'");
    }
  }
  return all_correct(suite) ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    return run(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "tilecl-bench: " << error.what() << '\n';
    return 2;
  }
}
