// A thread that counts all the while neither undoes a reset nor loses a call to a change of folder.
// The program prints the number to expect.
// RUN: %{cc} %s -o %t %{shared}
// RUN: (%t %t.fb %t.other && %counts %t.fb %t.other) | FileCheck %s --check-prefix=MOVE
// RUN: %python %S/Inputs/shards.py %t.other --at-most 2
//
// RUN: rm -r %t.fb && most=$(%t | sed -n 's/^since=//p')
// RUN: %{check} --check-prefix=RESET
// RUN: test $(%counts %t.fb | sed -n 's/^busy invoke=//p') -le $most
//
// Counts that had no file go along to the new folder.
// RUN: rm -r %t.fb %t.other
// RUN: env INSTR_FEEDBACK=/dev/null/x %t %t.fb %t.other > /dev/null 2>&1
// RUN: %counts %t.fb %t.other | FileCheck %s --check-prefix=CARRIED
#include "Inputs/test.h"

#include <instr/control.h>
#include <sched.h>
#include <stdatomic.h>

// MOVE: calls=[[#CALLS:]]
// MOVE: {{^}}busy invoke=[[#CALLS]]{{$}}
// CARRIED: {{^}}early invoke=77{{$}}
// RESET-NOT: {{^}}early invoke={{[1-9]}}
// RESET: {{^}}late invoke=5{{$}}
COUNTED(busy);
COUNTED(early);
COUNTED(late);

static atomic_long calls;
static atomic_bool stop;

static void *spin(void *unused) {
  repeat(early, 77);
  for (; !stop; calls++)
    busy();
  repeat(late, 5);
  busy();
  calls++;
  return unused;
}

int main(int argc, char **argv) {
  pthread_t thread = start_thread(spin, NULL);
  while (calls < 1000)
    sched_yield();
  long before_last = 0;
  for (int i = 0; i < 200; i++) {
    before_last = calls;
    EXPECT((argc == 3 ? instr_set_folder(argv[1 + i % 2]) : instr_reset_counts()) == 0);
  }
  stop = 1;
  join_thread(thread);
  printf("calls=%ld\nsince=%ld\n", calls, calls - before_last + 1);
}
