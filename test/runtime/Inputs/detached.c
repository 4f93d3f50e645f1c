/* Calls work() 100 times in each of 30 detached threads, one after another, then prints "done". */
#include "test.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_int finished;

COUNTED(work);

static void *in_thread(void *unused) {
  repeat(work, 100);
  atomic_fetch_add_explicit(&finished, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  for (int i = 0; i < 30; i++) {
    pthread_detach(start_thread(in_thread, NULL));
    while (atomic_load_explicit(&finished, memory_order_relaxed) == i)
      sched_yield();
  }
  int (*volatile print)(const char *) = puts;
  return print("done") < 0;
}
