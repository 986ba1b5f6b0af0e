/* Subtracts the mean of each row. */
#include <stdio.h>
#include <stdlib.h>
#include <tilecl/tilecl.h>

static void check(tilecl_status status) {
  if (status == TILECL_OK) return;
  fprintf(stderr, "%s\n", tilecl_message());
  exit(status);
}

static void print_notice(const char* text, void* stream) { fprintf(stream, "note: %s\n", text); }

int main(void) {
  float items[2][3] = {{1, 2, 3}, {10, 20, 60}};
  const int64_t shape[] = {2, 3};
  const char* names[] = {"x"};
  tilecl_context* context;
  tilecl_value* x;
  tilecl_value* centred;

  check(tilecl_context_create(NULL, print_notice, stderr, &context));
  check(tilecl_value_from_array(context, "float32", 2, shape, items, &x));
  check(tilecl_eval(context, "x - mean(x, axis=1, keepdims=True)", 1, names, &x, &centred));
  check(tilecl_value_read(centred, "float32", items, sizeof items));
  printf("centred %g %g %g\n", items[1][0], items[1][1], items[1][2]);

  tilecl_value_release(centred);
  tilecl_value_release(x);
  tilecl_context_release(context);
  return 0;
}
