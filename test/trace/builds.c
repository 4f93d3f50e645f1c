// The fix moves no line and no site, and the runs before it must not be summed with those after.
// RUN: mkdir %t.d && cd %t.d
// DEFINE: %{build} = %{cc} -O2 %{collect}=dead-writes %s %runtime
// RUN: %{build} -DROUNDS=100 -o app && ./app
// RUN: %{build} -DROUNDS=100 -o app && ./app
// RUN: %instr dead-writes %t.fb 2>&1 | FileCheck %s -DDEAD=792 --implicit-check-not=warning
// RUN: %{build} -DROUNDS=90 -o app && ./app
// RUN: %instr dead-writes %t.fb 2>&1 | FileCheck %s -DDEAD=356 --check-prefixes=OLD,CHECK
// RUN: %instr dead-writes --all-builds %t.fb | FileCheck %s -DDEAD=1148
// OLD-COUNT-2: warning: {{.*}}app-{{[0-9]+}}.dead: left out, as it is from an older build
// CHECK: {{^}}[[DEAD]] of
//
// The order does not depend on the files' times, and a new name does not make a new program.
// RUN: %{build} -DROUNDS=80 -o renamed && ./renamed && touch -d 2001-01-01 %t.fb/renamed*.dead
// RUN: %instr dead-writes %t.fb | FileCheck %s -DDEAD=316
//
// Another program's runs stay.
// RUN: %{cc} -O2 %{collect}=dead-writes %S/Inputs/twice.c -o other %runtime && ./other
// RUN: %instr dead-writes %t.fb | FileCheck %s -DDEAD=80316
//
// A merged file cannot hold dead writes, but the report takes them beside it.
// RUN: %instr merge -o sum.instr %t.fb 2>&1 | FileCheck %s --check-prefix=MERGE
// MERGE: warning: {{.*}} the dead writes here were left out; keep the 5 .dead files
// RUN: %instr report -o page.html sum.instr %t.fb/*.dead && grep -q '"dead_bytes": *80316' page.html
//
// RUN: %{fresh} %{cc} -O2 %{collect}=memory-trace %s %runtime -DROUNDS=100 -o app && ./app
// RUN: %{cc} -O2 %{collect}=memory-trace %s %runtime -DROUNDS=90 -o app && ./app
// RUN: %instr trace %t.fb 2>log | count 90
// RUN: grep -q 'trace: left out, as it is from an older build' log
// RUN: %instr trace --all-builds %t.fb | count 190
// RUN: not %instr merge -o sum.instr %t.fb 2>&1 | grep -q 'the traces here were left out'
#ifndef ROUNDS
#define ROUNDS 1
#endif

int cell;

__attribute__((noinline)) void set(int value) {
  cell = value;
}

int main(void) {
#pragma nounroll
  for (int i = 0; i < ROUNDS; i++) {
    set(i);
    __asm__ volatile("");
  }
}
