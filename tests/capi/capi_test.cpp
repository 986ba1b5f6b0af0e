#include <tilecl/tilecl.h>

#include <array>
#include <thread>

#include "tests/support/support.hpp"

namespace {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

template <class Handle, class Make, class... Arguments>
Owned<Handle> made(void (*release)(Handle*), Make make, Arguments... arguments) {
  Handle* handle = nullptr;
  const tilecl_status status = make(arguments..., &handle);
  REQUIRE_MESSAGE(status == TILECL_OK, std::string(tilecl_message()));
  return {handle, release};
}

Owned<tilecl_context> new_context(const char* options = nullptr) {
  return made(tilecl_context_release, tilecl_context_create, options, nullptr, nullptr);
}

Owned<tilecl_value> value_of(const Owned<tilecl_context>& context, const char* expression,
                             tilecl_value* x = nullptr) {
  const char* name = "x";
  return made(tilecl_value_release, tilecl_eval, context.get(), expression, x != nullptr ? 1 : 0, &name, &x);
}

std::string text_of(const Owned<tilecl_value>& value) {
  return made(tilecl_text_release, tilecl_value_json, value.get()).get();
}

void check_failure(tilecl_status status, const std::string& words, tilecl_status wanted = TILECL_USAGE) {
  const std::string message = tilecl_message();
  CHECK(status == wanted);
  CHECK_MESSAGE(message.find(words) != std::string::npos, message);
}

}  // namespace

TEST_CASE("arrays and numbers go in and out through C") {
  auto context = new_context(R"({"limits": "fp64=off"})");
  const std::array<std::int64_t, 2> shape{2, 3};
  const std::array<std::int16_t, 6> items{1, 2, 3, 4, 5, 6};
  const auto x = made(tilecl_value_release, tilecl_value_from_array, context.get(), "int16", 2, shape.data(),
                      items.data());
  const auto turned = value_of(context, "x.T", x.get());
  const auto tenth = made(tilecl_value_release, tilecl_value_from_real, context.get(), 0.1);
  CHECK(text_of(value_of(context, "(x + 1, 'a')",
                         made(tilecl_value_release, tilecl_value_from_integer, context.get(), 4).get())) ==
        R"([5, "a"])");
  CHECK(tilecl_value_compute(turned.get()) == TILECL_OK);
  context.reset();

  CHECK(std::string(tilecl_value_kind(turned.get())) + tilecl_value_dtype(turned.get()) == "arrayint16");
  CHECK(tilecl_value_ndim(turned.get()) == 2);
  CHECK(tilecl_value_extent(turned.get(), 0) == 3);
  CHECK(tilecl_value_extent(turned.get(), 2) == -1);
  std::array<float, 6> read{};
  CHECK(tilecl_value_read(turned.get(), "float32", read.data(), sizeof read) == TILECL_OK);
  CHECK(read == std::array<float, 6>{1, 4, 2, 5, 3, 6});
  double number = 0;
  CHECK(tilecl_value_read(tenth.get(), "float64", &number, sizeof number) == TILECL_OK);
  CHECK(number == 0.1);
  check_failure(tilecl_value_read(turned.get(), "float32", read.data(), 4), "tilecl_value_read");
}

TEST_CASE("a failure in C is a status, a null result and this thread's message") {
  const auto context = new_context();
  const auto kept = value_of(context, "1");
  tilecl_value* result = kept.get();
  check_failure(tilecl_eval(context.get(), "sun(3)", 0, nullptr, nullptr, &result), "did you mean");
  CHECK(result == nullptr);
  std::jthread([&] {
    CHECK(tilecl_eval(nullptr, "1", 0, nullptr, nullptr, &result) == TILECL_USAGE);
  }).join();
  check_failure(TILECL_USAGE, "sun");
  check_failure(tilecl_eval(context.get(), "1", 1, nullptr, nullptr, &result), "`names` is null");
  check_failure(tilecl_eval(context.get(), "1", 0, nullptr, nullptr, nullptr), "`result` is null");
  const std::int64_t negative = -1;
  check_failure(tilecl_value_from_array(context.get(), "int8", 1, &negative, "", &result), "-1");
  tilecl_context* other = nullptr;
  check_failure(tilecl_context_create(R"({"devise": "cpu"})", nullptr, nullptr, &other), "'device'");
  tilecl_context_cancel(context.get());
  check_failure(tilecl_eval(context.get(), "sum(arange(10**6)) > 0 or 1", 0, nullptr, nullptr, &result), "",
                TILECL_CANCELLED);
}

TEST_CASE("a kernel writes the values that C gives it") {
  const auto context = new_context();
  const auto program = made(tilecl_program_release, tilecl_program_from_text, context.get(),
                            "kernel void add(global int* x, int n) { x[get_global_id(0)] += STEP * n; }",
                            R"({"defines": {"STEP": 10}})");
  const auto kernel = made(tilecl_kernel_release, tilecl_kernel_create, program.get(), "add",
                           R"({"args": ["x", "x.size"], "global": "x.size"})");
  const auto x = value_of(context, "int32([1, 2])");
  const auto before = value_of(context, "x", x.get());
  const std::array names{"x", "y"};
  const std::array values{x.get(), x.get()};
  CHECK(tilecl_kernel_run(kernel.get(), 1, names.data(), values.data()) == TILECL_OK);
  check_failure(tilecl_kernel_run(kernel.get(), 1, &names[1], values.data()), "'x'");
  check_failure(tilecl_kernel_run(kernel.get(), 2, names.data(), values.data()), "another name");
  CHECK(text_of(x) == "[21, 22]");
  CHECK(text_of(before) == "[1, 2]");
}

TEST_CASE("jobs and files through C") {
  const support::Folder folder;
  const auto context = new_context();
  const auto job = made(
      tilecl_job_release, tilecl_job_from_text,
      R"({"version": 1, "params": {"k": 1}, "inputs": {"x": null}, "steps": ["assert k > 0", "y = k * x"], "outputs": {"y": "y.csv"}})",
      folder.path().c_str());
  CHECK(tilecl_save(value_of(context, "[[1, 2]]").get(), (folder / "x.h5").c_str(), R"({"key": "a"})") ==
        TILECL_OK);
  CHECK(tilecl_job_set_input(job.get(), "x", (folder / "x.h5").c_str()) == TILECL_OK);
  const char* name = "k";
  const auto three = value_of(context, "3");
  const auto zero = value_of(context, "0");
  const std::array values{three.get(), zero.get()};
  const auto results =
      made(tilecl_results_release, tilecl_job_run, job.get(), context.get(), 1, &name, values.data());
  CHECK(text_of(made(tilecl_value_release, tilecl_results_get, results.get(), "y")) == "[[3, 6]]");
  check_failure(tilecl_job_run(job.get(), context.get(), 1, &name, &values[1], nullptr), "k > 0",
                TILECL_ASSERTION);
  CHECK(text_of(made(tilecl_value_release, tilecl_load, context.get(), (folder / "y.csv").c_str(),
                     R"({"columns": 1, "dtype": "int8"})")) == "[6]");
}

TEST_CASE("C guards, times and tunes a kernel") {
  const auto context = new_context(R"({"guard": true, "trace": true})");
  const support::Folder folder;
  const support::Variable cache("TILECL_CACHE_DIR", (folder / "cache").string());
  folder.write("k.cl", "kernel void k(global int* out) { out[N] = 1; }");
  const auto job =
      made(tilecl_job_release, tilecl_job_from_text, R"j({"version": 1, "steps": ["y = zeros(1, 'int32')",
    {"kernel": "k", "source": "k.cl", "args": ["y"], "global": 1, "tune": {"N": [1, 0]}}]})j",
           folder.path().c_str());
  check_failure(tilecl_job_run(job.get(), context.get(), 0, nullptr, nullptr, nullptr), "outside 'y'");
  CHECK(std::string(made(tilecl_text_release, tilecl_context_kernel_times, context.get()).get())
            .find(R"("name":"k","launches":1,)") != std::string::npos);
  const std::string trials = made(tilecl_text_release, tilecl_job_tune, job.get(), context.get(),
                                  R"({"seconds": 60})", 0, nullptr, nullptr)
                                 .get();
  CHECK(trials.starts_with(R"j([{"step":"step 2 (kernel k)","defines":{"N":"0"},)j"));
  CHECK(tilecl_job_run(job.get(), context.get(), 0, nullptr, nullptr, nullptr) == TILECL_OK);
}

TEST_CASE("a job prints, is suspended and goes on through C") {
  const support::Folder folder;
  const auto context = new_context();
  const auto job =
      made(tilecl_job_release, tilecl_job_from_text,
           R"({"version": 1, "steps": [{"for": "r", "in": [1, 2], "steps": [{"print": "r"}]}]})", nullptr);
  std::string lines;
  const auto run = [&](const std::string& options) {
    return tilecl_job_run_with(
        job.get(), context.get(), options.c_str(),
        [](const char* line, void* user) { *static_cast<std::string*>(user) += line; },
        [](void* user) { return *static_cast<std::string*>(user) == "r = 1" ? 1 : 0; }, &lines, 0, nullptr,
        nullptr, nullptr);
  };
  const std::string options = R"({"checkpoint_every": 5, "checkpoint": ")" + folder.path().string() + "\"}";
  check_failure(run(options), "suspended", TILECL_CANCELLED);
  lines += "; ";
  CHECK(run(options) == TILECL_OK);
  CHECK(lines == "r = 1; r = 2");
  check_failure(run(R"({"checkpoint_every": "5"})"), "number");
}
