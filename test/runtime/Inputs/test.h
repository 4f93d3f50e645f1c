/* What most of the runtime's test programs need. */
#ifndef INSTR_TEST_RUNTIME_TEST_H
#define INSTR_TEST_RUNTIME_TEST_H

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define UNCOUNTED __attribute__((no_profile_instrument_function))

/* A function that the optimiser can neither inline nor drop. */
#define COUNTED(name)                                                                              \
  NOINLINE void name(void) {                                                                       \
    __asm__ volatile("");                                                                          \
  }                                                                                                \
  void name(void)

#define EXPECT(condition) expect((condition) != 0, #condition, __LINE__)

UNCOUNTED static inline void expect(int holds, const char *condition, int line) {
  if (holds)
    return;
  fprintf(stderr, "line %d: expected %s\n", line, condition);
  _exit(99);
}

/* Calls through a pointer that the optimiser cannot see through. */
NOINLINE __attribute__((unused)) static void repeat(void (*function)(void), long times) {
  void (*volatile hidden)(void) = function;
  for (long i = 0; i < times; i++)
    hidden();
}

UNCOUNTED static inline void expect_children_succeed(void) {
  for (int status = 0; wait(&status) > 0;)
    EXPECT(status == 0);
}

/* C++ includes this header too, but C11 has no nullptr. NOLINTBEGIN(modernize-use-nullptr) */
UNCOUNTED static inline pthread_t start_thread(void *(*body)(void *), void *argument) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, body, argument) == 0);
  return thread;
}

UNCOUNTED static inline void join_thread(pthread_t thread) {
  EXPECT(pthread_join(thread, NULL) == 0);
}
/* NOLINTEND(modernize-use-nullptr) */

#endif
