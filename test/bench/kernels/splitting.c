/* Generated message handlers, each with a short usual path and a long one that reports errors. */
#include "many.h"

#define HANDLER(n)                                                                                 \
  static unsigned handle_##n(const unsigned *fields) {                                             \
    if (fields[(n) & 7] > 1000U * (n)) {                                                           \
      DESCRIBE(n, fields);                                                                         \
      return 0;                                                                                    \
    }                                                                                              \
    return fields[1] * (n) + fields[2];                                                            \
  }
#define NAME(n) handle_##n,
MANY(HANDLER)

static uint64_t kernel(int passes, int shape) {
  static handler handlers[] = {MANY(NAME)};
  return serve(handlers, passes * 10000, shape ? 90000 : 5000);
}
