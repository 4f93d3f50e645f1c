/* Generated message handlers, each beside a printer that only debugging uses. */
#include "many.h"

#define HANDLER(n)                                                                                 \
  unsigned handle_##n(const unsigned *fields) {                                                    \
    return fields[(n) & 7] * (n) + fields[2];                                                      \
  }                                                                                                \
  void print_##n(const unsigned *fields) {                                                         \
    DESCRIBE(n, fields);                                                                           \
  }
#define NAME(n) handle_##n,
MANY(HANDLER)

static uint64_t kernel(int passes, int shape) {
  static handler handlers[] = {MANY(NAME)};
  return serve(handlers, passes * 10000, shape ? 90000 : 5000);
}
