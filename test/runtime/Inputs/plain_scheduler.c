// A fiber scheduler that is built without instrumentation. Each slice of a fiber runs on a new
// thread, which reaches instrumented code only by returning into it.
#include <pthread.h>
#include <stdlib.h>
#include <ucontext.h>

enum { STACK_SIZE = 1 << 18, MAX_FIBERS = 8 };

static ucontext_t fibers[MAX_FIBERS];
static ucontext_t workers[MAX_FIBERS];
static pthread_barrier_t all_started;

void suspend(int fiber) {
  swapcontext(&fibers[fiber], &workers[fiber]);
}

double suspend_with(int fiber, double result) {
  suspend(fiber);
  return result;
}

static void *run_slice(void *context) {
  pthread_barrier_wait(&all_started);
  ucontext_t *fiber = context;
  swapcontext(&workers[fiber - fibers], fiber);
  return NULL;
}

void run_fibers(void (*body)(int), int count, int slices) {
  static char stacks[MAX_FIBERS][STACK_SIZE];
  pthread_barrier_init(&all_started, NULL, count);
  for (int i = 0; i < count; i++) {
    getcontext(&fibers[i]);
    fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_SIZE};
    fibers[i].uc_link = &workers[i];
    makecontext(&fibers[i], (void (*)(void))body, 1, i);
  }
  for (int slice = 0; slice < slices; slice++) {
    pthread_t threads[MAX_FIBERS];
    for (int i = 0; i < count; i++)
      if (pthread_create(&threads[i], NULL, run_slice, &fibers[i]) != 0)
        abort();
    for (int i = 0; i < count; i++)
      pthread_join(threads[i], NULL);
  }
}
