/* Calls every function of the first release's C interface. It must never need a change. */
#include <stdio.h>
#include <stdlib.h>
#include <tilecl/tilecl.h>

static tilecl_context* context;
static const char* const names[] = {"x", "k"};
static tilecl_value* values[2];

static void check(tilecl_status status) {
  if (status == TILECL_OK) return;
  fprintf(stderr, "%s\n", tilecl_message());
  exit(1);
}

static void print_and_release(tilecl_value* value) {
  char* text;
  check(tilecl_value_json(value, &text));
  puts(text);
  tilecl_text_release(text);
  tilecl_value_release(value);
}

static void use_values(void) {
  const int32_t items[] = {1, 2, 3, 10, 20, 60};
  const int64_t shape[] = {2, 3};
  tilecl_value* result;
  double sums[2];
  check(tilecl_value_from_array(context, "int32", 2, shape, items, &values[0]));
  check(tilecl_value_from_integer(context, 2, &values[1]));
  check(tilecl_eval(context, "sum(x * k, axis=1)", 2, names, values, &result));
  check(tilecl_value_compute(result));
  check(tilecl_value_read(result, "float64", sums, sizeof sums));
  printf("%s %s %d %d: %g %g\n", tilecl_value_kind(result), tilecl_value_dtype(result),
         (int)tilecl_value_ndim(result), (int)tilecl_value_extent(result, 0), sums[0], sums[1]);
  tilecl_value_release(result);
  check(tilecl_value_from_real(context, 0.5, &result));
  print_and_release(result);
}

static void use_kernels(void) {
  tilecl_program* program;
  tilecl_kernel* kernel;
  check(tilecl_program_from_text(context,
                                 "kernel void add(global int* x, int k) { x[get_global_id(0)] += k * N; }",
                                 "{\"defines\": {\"N\": 50}}", &program));
  check(
      tilecl_kernel_create(program, "add", "{\"args\": [\"x\", \"k\"], \"global\": [\"x.size\"]}", &kernel));
  check(tilecl_kernel_run(kernel, 2, names, values));
  tilecl_kernel_release(kernel);
  tilecl_program_release(program);
  printf("absent source: %d\n", tilecl_program_from_file(context, "absent.cl", NULL, &program));
}

static void use_files_and_jobs(void) {
  tilecl_job* job;
  tilecl_results* results;
  tilecl_value* result;
  check(tilecl_save(values[0], "x.csv", "{\"columns\": [\"a\", \"b\", \"c\"]}"));
  check(
      tilecl_job_from_text("{\"version\": 1, \"params\": {\"k\": 0}, \"inputs\": {\"t\": {\"dtype\": "
                           "\"int32\", \"columns\": \"c\"}},"
                           " \"steps\": [\"y = t - k\"], \"outputs\": {\"y\": \"unused.npy\"}}",
                           NULL, &job));
  check(tilecl_job_set_input(job, "t", "x.csv"));
  check(tilecl_job_set_output(job, "y", "y.npy"));
  check(tilecl_job_run(job, context, 1, &names[1], &values[1], &results));
  check(tilecl_results_get(results, "y", &result));
  print_and_release(result);
  tilecl_results_release(results);
  tilecl_job_release(job);
  check(tilecl_load(context, "y.npy", NULL, &result));
  print_and_release(result);
  printf("absent job: %d\n", tilecl_job_from_file("absent.json", &job));
}

static void cancel_and_resume(void) {
  tilecl_value* result;
  tilecl_context_cancel(context);
  printf("cancelled: %d\n", tilecl_eval(context, "sum(arange(1000))", 0, NULL, NULL, &result));
  tilecl_context_resume(context);
  check(tilecl_context_finish(context));
}

int main(void) {
  check(tilecl_context_create("{\"limits\": \"memory=64MiB\"}", NULL, NULL, &context));
  printf("named: %d %d\n", *tilecl_version() != 0, *tilecl_context_device(context) != 0);
  use_values();
  use_kernels();
  use_files_and_jobs();
  cancel_and_resume();
  tilecl_value_release(values[0]);
  tilecl_value_release(values[1]);
  tilecl_context_release(context);
  return 0;
}
