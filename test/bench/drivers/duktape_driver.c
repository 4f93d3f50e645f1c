/* Runs a JavaScript program and prints its value. */
#include "driver.h"
#include <duktape.h>

static void work(const char *input, size_t size) {
  duk_context *context = duk_create_heap_default();
  require(context, "duk_create_heap_default");
  bool ok = duk_peval_lstring(context, input, size) == 0;
  const char *result = duk_safe_to_string(context, -1);
  require(ok, result);
  puts(result);
  duk_destroy_heap(context);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
