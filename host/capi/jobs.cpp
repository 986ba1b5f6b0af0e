#include "host/capi/handles.hpp"

struct tilecl_job {
  tilecl::Job job;
};

struct tilecl_results {
  tilecl::Context context;
  tilecl::Values values;
};

tilecl_status tilecl_job_from_file(const char* path, tilecl_job** job) {
  using namespace tilecl::detail;
  return give(__func__, job, [&] { return tilecl_job{tilecl::Job::from_file(non_null(path, "path"))}; });
}

tilecl_status tilecl_job_from_text(const char* json, const char* folder, tilecl_job** job) {
  using namespace tilecl::detail;
  return give(__func__, job, [&] {
    return tilecl_job{tilecl::Job::from_text(non_null(json, "json"), folder != nullptr ? folder : "")};
  });
}

void tilecl_job_release(tilecl_job* job) { delete job; }

tilecl_status tilecl_job_set_input(tilecl_job* job, const char* name, const char* path) {
  using namespace tilecl::detail;
  return status_of(
      __func__, [&] { non_null(job, "job")->job.set_input(non_null(name, "name"), non_null(path, "path")); });
}

tilecl_status tilecl_job_set_output(tilecl_job* job, const char* name, const char* path) {
  using namespace tilecl::detail;
  return status_of(__func__, [&] {
    non_null(job, "job")->job.set_output(non_null(name, "name"), non_null(path, "path"));
  });
}

namespace {

template <class Options>
tilecl_status run_job_for_c(const char* function, const tilecl_job* job, const tilecl_context* context,
                            Options options, size_t count, const char* const* names,
                            tilecl_value* const* values, tilecl_results** results) {
  using namespace tilecl::detail;
  const auto run = [&] {
    const tilecl::Context& on = non_null(context, "context")->context;
    return tilecl_results{on,
                          non_null(job, "job")->job.run(on, values_named(count, names, values), options())};
  };
  return results != nullptr ? give(function, results, run) : status_of(function, run);
}

}  // namespace

tilecl_status tilecl_job_run(const tilecl_job* job, const tilecl_context* context, size_t count,
                             const char* const* names, tilecl_value* const* values,
                             tilecl_results** results) {
  return run_job_for_c(
      __func__, job, context, [] { return tilecl::RunOptions{}; }, count, names, values, results);
}

tilecl_status tilecl_job_run_with(const tilecl_job* job, const tilecl_context* context, const char* options,
                                  void (*on_print)(const char* line, void* user),
                                  int (*should_suspend)(void* user), void* user, size_t count,
                                  const char* const* names, tilecl_value* const* values,
                                  tilecl_results** results) {
  using namespace tilecl::detail;
  const auto parse = [&] {
    const Json given = options_in(options);
    check_keys(given, {"checkpoint", "checkpoint_every"});
    tilecl::RunOptions parsed;
    if (given.contains("checkpoint")) parsed.checkpoint = expect_string(given["checkpoint"], "'checkpoint'");
    if (!given.value("checkpoint_every", Json(0)).is_number())
      refuse("'checkpoint_every' has to be a number");
    parsed.checkpoint_every = given.value("checkpoint_every", parsed.checkpoint_every);
    if (on_print != nullptr)
      parsed.on_print = [=](std::string_view line) { on_print(std::string(line).c_str(), user); };
    if (should_suspend != nullptr) parsed.should_suspend = [=] { return should_suspend(user) != 0; };
    return parsed;
  };
  return run_job_for_c(__func__, job, context, parse, count, names, values, results);
}

tilecl_status tilecl_job_tune(const tilecl_job* job, const tilecl_context* context, const char* options,
                              size_t count, const char* const* names, tilecl_value* const* values,
                              char** text) {
  using namespace tilecl::detail;
  return give_json(__func__, text, [&] {
    const Json given = options_in(options);
    check_keys(given, {"seconds", "tolerance"});
    for (const auto& option : given.items()) {
      if (!option.value().is_number()) refuse("'{}' has to be a number", option.key());
    }
    tilecl::KernelTuneOptions parsed;
    parsed.seconds = given.value("seconds", parsed.seconds);
    parsed.tolerance = given.value("tolerance", parsed.tolerance);
    Json list = Json::array();
    for (const tilecl::KernelTrial& trial :
         non_null(job, "job")
             ->job.tune(non_null(context, "context")->context, values_named(count, names, values), parsed)) {
      list.push_back({{"step", trial.step},
                      {"defines", trial.defines},
                      {"seconds", trial.seconds},
                      {"fault", trial.fault},
                      {"is_best", trial.is_best}});
    }
    return list;
  });
}

tilecl_status tilecl_results_get(const tilecl_results* results, const char* name, tilecl_value** value) {
  using namespace tilecl::detail;
  return give(__func__, value, [&] {
    const auto found = non_null(results, "results")->values.find(non_null(name, "name"));
    if (found == results->values.end()) refuse("the job has no result '{}'; name it under \"print\"", name);
    return tilecl_value{results->context, found->second};
  });
}

void tilecl_results_release(tilecl_results* results) { delete results; }
