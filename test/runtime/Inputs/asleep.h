#ifndef INSTR_TEST_RUNTIME_ASLEEP_H
#define INSTR_TEST_RUNTIME_ASLEEP_H

#include "test.h"

#include <stdatomic.h>

/* Waits until a thread has stored its id there, and sleeps. */
UNCOUNTED static inline void wait_until_asleep(const atomic_int *id) {
  for (char state = 0; state != 'S'; sched_yield()) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", *id);
    FILE *file = fopen(path, "r");
    EXPECT(!file || (fscanf(file, "%*d (%*[^)]) %c", &state) == 1 && fclose(file) == 0));
  }
}

#endif
