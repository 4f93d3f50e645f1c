// One program in several versions; each -D is an edit.
volatile int sink;
#define APART __attribute__((noinline))
APART void note(int x) { sink = x; }
APART void other(int x) { sink = -x; }

#ifdef RENAME
#define work labour
#endif

APART void work(int x) {
#ifdef GUARD
  if (x < 0) {
    other(0);
    return;
  }
#endif
#if defined(REWRITE)
  while (x > 5)
    sink = x--;
#else
#ifndef SWAP
  if (x % 10)
    note(1);
#endif
  if (x < 30)
    note(2);
#ifdef SWAP
  if (x % 10)
    note(1);
#endif
  switch (x % 4) {
#ifdef CASE
  case 3:
    other(3);
    break;
#endif
  case 0:
    sink = x;
    break;
  case 1:
    note(x);
    sink = 7;
  }
#endif
}

int main(void) {
  for (int i = 0; i < 1000; i++)
    work(i);
  return 0;
}
