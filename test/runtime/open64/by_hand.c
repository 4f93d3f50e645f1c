// Open64's probes, called by hand with no plugin.
// RUN: %{plain-cc} %s -o %t %{shared} && %{plain-cc} -static %s -o %t.static %{static}
// RUN: %t threads %t.fb && %t.static threads %t.fb && %{check} --check-prefix=THREADS
// RUN: %counts %t.fb | grep -c ' invoke=16$' | FileCheck %s --check-prefix=MANY
// RUN: rm -r %t.fb && not --crash %t forks %t.fb && %{check} --check-prefix=FORKS
// RUN: %t control %t.fb && %counts %t.fb/snapshot | FileCheck %s --check-prefix=CONTROL
// RUN: rm -r %t.fb && %t bad %t.fb 2>&1 | FileCheck %s --check-prefix=BAD --implicit-check-not=instr:
// RUN: %{check} --check-prefix=GOOD
//
// With a unique name, the files' paths begin with it.
// RUN: %t unique %t.runs/fb.instr0 && %t unique %t.runs/fb.instr0
// RUN: %counts %t.runs/fb.instr0.* | FileCheck %s --check-prefix=UNIQUE
// UNIQUE: leaf invoke=2
//
// The plugin's probes and these share one runtime.
// RUN: %{cc} -fplugin-arg-instr-probes=calls %s -o %t.both %{shared}
// RUN: rm -r %t.fb && %t.both unique %t.fb/ && %{check} --check-prefix=BOTH
// BOTH-COUNT-2: {{^}}leaf invoke=1
#include "../Inputs/test.h"

#include <instr/control.h>
#include <instr/probes.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 2000, UNITS = 500 };

static void *enter(char *name, long address) {
  void *pu = __profile_pu_init("dir/a.c", name, address, 10, 1);
  __profile_invoke_init(pu, 1);
  __profile_invoke(pu, 0);
  return pu;
}

static void leaf(void) {
  enter("leaf", (long)leaf);
}

// THREADS-DAG: busy invoke=32000
// THREADS-DAG: busy loop 0:0 zero=8000 positive=24000 back=24000 iterate=48000 out= exit=
// THREADS-DAG: busy switch 0:0 default=8000 3=0 1=8000 3=8000 2=8000
// THREADS-DAG: busy icall 0:0 total=32000 leaf=24000 getpid=8000
// THREADS-DAG: busy value 0:0 kind=divisor total=32000 0=16000 1=16000
static void busy(int round) {
  void *pu = enter("busy", (long)busy);
  __profile_loop_init(pu, 1);
  __profile_switch_init(pu, 1, (int32_t[]){4}, 4, (int64_t[]){3, 1, 3, 2});
  __profile_icall_init(pu, 1);
  __profile_value_init(pu, 1);
  __profile_loop(pu, 0);
  for (int i = 0; i < round % 4; i++)
    __profile_loop_iter(pu, 0);
  __profile_switch(pu, 0, round % 4, 4);
  __profile_icall(pu, 0, round % 4 ? (void *)leaf : (void *)getpid);
  leaf();
  __profile_value(pu, 0, round % 2);
}

// These have no address, and together need several arenas. Their target has not yet declared
// itself when the first thread comes. MANY: {{^}}500{{$}}
static void many(void) {
  for (int i = 0; i < UNITS; i++) {
    char name[16];
    snprintf(name, sizeof name, "f%d", i);
    void *pu = enter(name, 0);
    __profile_icall_init(pu, 1);
    __profile_icall(pu, 0, (void *)leaf);
  }
}
// THREADS-DAG: f499 icall 0:0 total=16 leaf=16

static void *work(void *unused) {
  many();
  for (int round = 0; round < ROUNDS; round++)
    busy(round);
  return unused;
}

static void threads(void) {
  pthread_t all[THREADS];
  for (int i = 0; i < THREADS; i++)
    all[i] = start_thread(work, NULL);
  for (int i = 0; i < THREADS; i++)
    join_thread(all[i]);
}

// Each relative declares a function of its own after the fork, and all are killed.
// FORKS: child invoke=2
// FORKS: leaf invoke=3
// FORKS: parent invoke=1
static void forks(void) {
  leaf();
  for (int i = 0; i < 2; i++) {
    if (fork() == 0) {
      enter("child", 1);
      leaf();
      raise(SIGKILL);
    }
    wait(NULL);
  }
  enter("parent", 2);
  raise(SIGKILL);
}

// CONTROL: leaf invoke=1
static void control(const char *folder) {
  char path[4096];
  snprintf(path, sizeof path, "%s/snapshot", folder);
  leaf();
  leaf();
  EXPECT(instr_reset_counts() == 0);
  leaf();
  EXPECT(instr_write_snapshot(path) == 0);
}

// BAD: instr: ignoring a probe whose handle is not valid
// GOOD:      careless invoke=2
// GOOD-NEXT: careless branch 0:0 taken=1 not_taken=0
// GOOD-NOT:  careless
static void bad(void) {
  char *pu = enter("careless", 1);
  void *handles[] = {NULL, (void *)64, pu + 1, pu + 8, &pu, "text", (void *)leaf, (void *)-8};
  __profile_branch_init(pu, 1);
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) {
    __profile_branch_init(handles[i], 1);
    __profile_branch(handles[i], 0, false);
    __profile_switch(handles[i], 0, 0, 1);
    __profile_edge(handles[i], 0);
    __stride_profile_invoke(handles[i], 1, 0);
  }
  __profile_branch(pu, 1, false);
  __profile_branch(pu, -1, false);
  __profile_value(pu, 0, 1);
  __profile_loop_init(pu, -1);
  __profile_call_init(pu, INT32_MAX);
  __profile_call_entry(pu, 0);
  __profile_switch_init(pu, 1, NULL, 0, NULL);
  __profile_compgoto_init(pu, 1, (int32_t[]){-1});
  __profile_compgoto(pu, 0, 0, 1);
  __profile_finish();
  __profile_branch(pu, 0, true);
  enter("careless", 1);
  __profile_finish();
}

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  __profile_init(argv[2], 0, strcmp(argv[1], "unique") == 0);
  if (strcmp(argv[1], "threads") == 0)
    threads();
  else if (strcmp(argv[1], "forks") == 0)
    forks();
  else if (strcmp(argv[1], "control") == 0)
    control(argv[2]);
  else if (strcmp(argv[1], "bad") == 0)
    bad();
  else
    leaf();
}
