/* Forks, and then exits with work pending and a handler that calls tilecl. process_test.cpp has what it has
 * to print. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tilecl/tilecl.h>
#include <unistd.h>

static tilecl_context* context;
static tilecl_program* program;
static tilecl_kernel* kernel;
static tilecl_value* pending;

static void report(const char* label, const char* expression) {
  const char* names[] = {"pending"};
  tilecl_value* value = NULL;
  char* text = NULL;
  tilecl_status status = tilecl_eval(context, expression, 1, names, &pending, &value);
  if (status == TILECL_OK) status = tilecl_value_json(value, &text);
  if (status == TILECL_OK) {
    printf("%s: %s\n", label, text);
  } else {
    printf("%s: status %d, %s\n", label, status, tilecl_message());
  }
  fflush(stdout);
  tilecl_text_release(text);
  tilecl_value_release(value);
}

static void release_all(void) {
  tilecl_context_release(context);
  tilecl_value_release(pending);
  tilecl_kernel_release(kernel);
  tilecl_program_release(program);
}

static void last_words(void) {
  if (context == NULL) return;
  report("pending", "pending");
  report("known kernel", "sum(arange(100))");
  report("new kernel", "max(arange(10) ^ 5)");
  report("misspelt", "summ(pending)");
  release_all();
}

static void check(tilecl_status status) {
  if (status == TILECL_OK) return;
  fputs(tilecl_message(), stderr);
  _exit(1);
}

int main(void) {
  atexit(last_words);
  check(tilecl_context_create(NULL, NULL, NULL, &context));
  check(tilecl_program_from_text(context, "kernel void k(int n) {}", NULL, &program));
  check(tilecl_kernel_create(program, "k", "{\"args\": [1], \"global\": [1]}", &kernel));
  check(tilecl_kernel_run(kernel, 0, NULL, NULL));
  check(tilecl_eval(context, "sum(arange(100))", 0, NULL, NULL, &pending));
  /* The thread's message now exists, and the exit ends its life before the handler runs. */
  report("early failure", "1 +");

  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    report("child", "pending");
    printf("child's launch: status %d\n", tilecl_kernel_run(kernel, 0, NULL, NULL));
    release_all();
    printf("child's context: status %d\n", tilecl_context_create(NULL, NULL, NULL, &context));
    return 0;
  }
  int status = -1;
  waitpid(child, &status, 0);
  printf("child's status: %d\n", status);
  return 0;
}
