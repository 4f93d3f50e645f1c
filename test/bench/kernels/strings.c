/* Looks up the keys of a settings file in a list of names. */
#include "kernel.h"

const char *names[] = {"address", "backlog", "cache",   "debug",  "expires", "format",
                       "group",   "host",    "include", "listen", "mode",    "name",
                       "owner",   "port",    "prefix",  "root",   "server",  "timeout"};
enum { NAMES = sizeof names / sizeof *names, KEYS = 2048 };

static int find(const char *key) {
  for (int i = 0; i < NAMES; i++)
    if (strcmp(key, names[i]) == 0)
      return i;
  return NAMES;
}

static uint64_t kernel(int passes, int shape) {
  static char keys[KEYS][16];
  for (int i = 0; i < KEYS; i++)
    snprintf(keys[i], sizeof keys[i], "%s%s", names[below(NAMES)],
             below(shape ? 10 : 20) ? "" : "2");
  uint64_t sum = 0;
  for (int file = 0; file < passes * 600; file++)
    for (int i = 0; i < KEYS; i++)
      sum = sum * 3 + find(keys[i]);
  return sum;
}
