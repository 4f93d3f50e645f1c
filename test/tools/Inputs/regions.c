#include "regions.h"

#include <setjmp.h>
#include <stdlib.h>

int other(int x);
static volatile int sink;
static jmp_buf escape;

static void leave(int x) {
  if (x % 7 == 0)
    longjmp(escape, 1);
}

static int conditions(int x) {
  extern int unused(void);
  int values[] = {x > 3 && x < 9, x % 5 ? 1 : 2, x % 3 ?: 7};
  if (x % 2 && (x % 3 || !(x % 5 && x > 20)))
    sink++;
  else if (!(x > 50) || x == 60)
    sink += sizeof(x ? 1 : 2);
  return values[0] || (values[1] != 1 && values[2] >= 2);
}

static void constants(int x) {
  if (x < 10)
    return;
  if (sizeof x > 1)
    sink += sizeof x > 1 ? x : -x;
  if (sizeof x == 1)
    sink--;
  do {
    if (x % 4 == 0)
      break;
    if (1)
      sink += 1 && x % 3;
  } while (0);
  if (1)
    sink++;
}

static void loops(int x) {
  for (int i = 0; i < x && i != 30; i++)
    if (i % 3)
      continue;
  while (x > 10)
    x /= 2;
  do
    x--;
  while (x > 4);
  for (;;)
    if (++x > 12)
      break;
}

/* Calls that do not return keep the counts of the labels from following from those before. */
static void jumps(int x) {
  static void *const targets[] = {&&even, &&odd};
  switch (x) {
  case 1:
  case 2:
    sink++;
  case 3 ... 9:
    leave(x);
    break;
  case 20 ... 1000:
    goto *targets[x % 2];
  default:
    leave(x);
    goto done;
  case -1:
    return;
  }
even:
  leave(x + 1);
odd:
  sink++;
done:;
}

static void ends_in_switch(unsigned x) {
  if (x == 5)
    return;
  switch (x % 4 - 1) {
  case 0xffffffff:
    sink++;
    break;
  case 1:
    return;
  }
}

void never(int x) {
  while (x--)
    sink++;
}

int main(void) {
  for (volatile int x = 0; x < 100; x++) {
    sink += conditions(x) + clamp(x) + other(x);
    constants(x);
    loops(x);
    ends_in_switch(x);
    if (!setjmp(escape))
      jumps(x);
  }
  exit(0);
}
