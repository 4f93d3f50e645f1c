// Dead writes are grouped by line, with their source, fields and owners, and two runs are compared.
// RUN: %{cc} -O2 %{collect}=dead-writes %s -o %t %runtime && %t
// RUN: %instr dead-writes %t.fb | FileCheck %s
// RUN: %instr dead-writes --depth=2 %t.fb | FileCheck %s --check-prefix=DEEP
// RUN: %instr dead-writes --json %t.fb | FileCheck %s --check-prefix=JSON
// RUN: %{cc} -O0 %{collect}=dead-writes %s -o %t %runtime && %{fresh} %t
// RUN: %instr dead-writes %t.fb | FileCheck %s

// The fix also moves every line.
// RUN: (echo; cat %s) > %t.c && mkdir -p %t.new && cp %t.c %t.new/lines.c
// RUN: %{cc} -O2 %{collect}=dead-writes -DFIXED -I%S %t.new/lines.c -o %t %runtime
// RUN: env INSTR_FEEDBACK=%t.fixed %t && %instr diff %t.fb %t.fixed | FileCheck %s --check-prefix=DIFF
// RUN: %instr diff --json %t.fb/*.dead %t.fixed/*.dead | FileCheck %s --check-prefix=CHANGES
// DIFF: Overlap
// DIFF: Dead writes: 1872 bytes ({{.*}}) in A, 1080 bytes
// DIFF: 792 0 reset {{.*}} part.total size 8
// DIFF-NOT: {{.}}
// CHANGES: "dead_writes": {"a": {{.*}}"dead_bytes": 1872
// CHANGES-NEXT: "field": "part.total", "a": 792, "b": 0}]
// RUN: touch -d tomorrow %t.new/lines.c && %instr dead-writes %t.fixed | grep -q 'has changed since'
#include "Inputs/test.h"

typedef struct {
  short flags[4];
  struct part {
    int count;
    long long total;
  } inner;
} state;

#ifdef FIXED
#define RESET(s) ((s)->flags[which] = 0, (s)->flags[which + 1] = 0)
#else
#define RESET(s) ((s)->inner.total = 0, (s)->flags[which] = 0, (s)->flags[which + 1] = 0)
#endif

// CHECK: #1 1188 bytes, {{.*}} in reset {{.*}}lines.c:[[#LINE:@LINE+12]]
// CHECK-NEXT: | RESET(s);
// CHECK-NEXT: 66.67% at column 3 part.total size 8
// CHECK-NEXT: 16.67% at column 3 state.flags[] size 2
// CHECK-NEXT: 16.67% at column 3 state.flags[] (#2) size 2
// CHECK-NEXT: 792 bytes in a heap block
// CHECK-NEXT: dead reset {{.*}}:[[#LINE]]:3 part.total size 8
// CHECK-NEXT: killing reset
// CHECK-NEXT: allocated new_state
// JSON: "line": [[@LINE+3]], "bytes": 1188, "pair_count": 6, "accesses": [{{.*}}"column": 3, "size": 8, "field": "part.total", "bytes": 792}
// JSON: "allocation": [{"function": "get_memory"{{.*}}"allocated_by": {"function": "new_state"
NOINLINE static void reset(volatile state *s, int which) {
  RESET(s);
}

NOINLINE static void *get_memory(size_t size) {
  void *block = malloc(size);
  if (!block)
    abort();
  return block;
}

static state *get_states(int count) {
  return get_memory(count * sizeof(state));
}

NOINLINE static state *new_state(void) {
  return get_states(1);
}

volatile int table[8];

// DEEP: 400 bytes in a heap block
// DEEP-NEXT: dead reset {{.*}} size 8
// DEEP-NEXT: main {{.*}}lines.c
// DEEP: 392 bytes in a heap block
int main(int argc, char **argv) {
  (void)argv;
  state *s = new_state();
  for (int i = 0; i < 50; i++) {
    reset(s, argc);
    reset(s, argc);
  }
  // CHECK: #2 684 bytes
  // CHECK: dead main {{.*}} cells[] size 4
  volatile int *cells = table;
  for (int i = 0; i < 172; i++)
    cells[argc] = i;
  free(s);
}
