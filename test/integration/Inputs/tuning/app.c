/* A program whose speed and results are set by build.sh. */
#include <stdio.h>
#include <unistd.h>

#ifndef MILLISECONDS
#define MILLISECONDS 40
#endif
#ifndef ANSWER
#define ANSWER 42
#endif
#ifndef STATUS
#define STATUS 0
#endif

int main(void) {
#ifdef QUICK_RUNS
  FILE *runs = fopen("runs", "a");
  if (!runs || fputc('.', runs) == EOF || ftell(runs) > QUICK_RUNS)
    usleep(80 * 1000);
#else
  usleep(MILLISECONDS * 1000);
#endif
  printf("%d\n", ANSWER);
  return STATUS;
}
