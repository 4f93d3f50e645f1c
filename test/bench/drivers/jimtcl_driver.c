/* Runs a Tcl program and prints its value. */
#include "driver.h"
#include <jim.h>

static void work(const char *input, size_t size) {
  (void)size;
  Jim_Interp *interpreter = Jim_CreateInterp();
  Jim_RegisterCoreCommands(interpreter);
  require(Jim_InitStaticExtensions(interpreter) == JIM_OK, "Jim_InitStaticExtensions");
  bool ok = Jim_Eval(interpreter, input) == JIM_OK;
  const char *result = Jim_String(Jim_GetResult(interpreter));
  require(ok, result);
  puts(result);
  Jim_FreeInterp(interpreter);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
