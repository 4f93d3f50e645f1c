/* Runs a JavaScript program and prints its value. */
#include "driver.h"
#include <mujs.h>

static void work(const char *input, size_t size) {
  (void)size;
  js_State *state = js_newstate(NULL, NULL, 0);
  require(state, "js_newstate");
  bool ok = js_ploadstring(state, "input", input) == 0;
  if (ok) {
    js_pushundefined(state);
    ok = js_pcall(state, 0) == 0;
  }
  const char *result = js_trystring(state, -1, "no value");
  require(ok, result);
  puts(result);
  js_freestate(state);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
