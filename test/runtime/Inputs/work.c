/* Calls work() 1,000 times in each of a thread, a child and the main thread, then prints "done". */
#include "test.h"

#include <errno.h>

COUNTED(work);

static void *in_thread(void *unused) {
  repeat(work, 1000);
  return unused;
}

int main(void) {
  EXPECT(errno == 0);
  join_thread(start_thread(in_thread, NULL));
  pid_t child = fork();
  repeat(work, 1000);
  if (child == 0)
    return 0;
  expect_children_succeed();
  int (*volatile print)(const char *) = puts;
  return print("done") < 0;
}
