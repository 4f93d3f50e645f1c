// Repeats over the lives of objects, library calls, threads and forks. No file gets a value.
// RUN: %{cc} -O2 %{collect}=silent-stores,redundant-loads %s -o %t %runtime -pthread && %t
// RUN: %instr silent-stores %t.fb | FileCheck %s --check-prefix=STORES
// RUN: %instr redundant-loads %t.fb | FileCheck %s --check-prefix=LOADS
// RUN: not grep -r -a -e terces -e secret %t.fb
// RUN: %instr report -o %t.html %t.fb 2>&1 | not grep warning
// RUN: %if chromium %{ %python %S/../tools/Inputs/browse.py %t.html 'open #' 'open #function=repeat' \
// RUN:   | FileCheck %s --check-prefix=PAGE --implicit-check-not='{{^ERROR|^Dead writes}}' %}
// PAGE: == open #
// PAGE: Silent stores
// PAGE: repeat shared = 0x746572636573; | shared |
// PAGE: {{^}}Earlier store | Silent store | Object
// PAGE: Redundant loads
// PAGE: {{^}}== open #function=repeat
// PAGE: {{^}}Earlier store | Silent store | Object
// PAGE: {{^}}Earlier load | Redundant load | Object
// RUN: not %instr dead-writes %t.fb 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=warning
// NONE: the folder holds no dead writes

// Code that does not tell of its reads would make writes look dead.
// RUN: echo 'int other;' | %{cc} %{collect}=dead-writes -xc -c - -o %t.o
// RUN: %{cc} %{collect}=silent-stores %s %t.o -o %t %runtime -pthread && %{fresh} %t
// RUN: not %instr dead-writes %t.fb 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: .dead: part of the program
#include "Inputs/test.h"

#include <sys/wait.h>

volatile long long shared;
volatile char parsed;
static const char squares[] = {0, 1, 4, 9};

static void *repeat(void *unused) {
  for (int i = 0; i < 10; i++)
    shared = 0x746572636573;
  (void)shared;
  return unused;
}

NOINLINE static void use_fresh_memory(void) {
  volatile int local = 1;
  volatile int *block = malloc(sizeof *block);
  *block = local;
  (void)*block;
  free((void *)block);
}

// STORES: {{^}}5592 of
// STORES: 5592 bytes in global shared
// STORES-NEXT: earlier repeat
// STORES-NEXT: silent repeat
// LOADS: {{^}}556 of
// LOADS: 552 bytes in global shared
// LOADS: 4 bytes in global squares
int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < 70; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, repeat, NULL);
    pthread_join(thread, NULL);
    use_fresh_memory();
  }
  for (int i = 0; i < 5; i++) {
    parsed = 1;
    sscanf("x", "%c", (char *)&parsed); // NOLINT(cert-err33-c)
    (void)*(const volatile char *)&squares[argc];
  }
  if (fork())
    wait(NULL);
}
