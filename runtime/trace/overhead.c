#include "trace/overhead.h"

#include "trace/state.h"

/* An interrupt spoils a batch, so the fastest counts. */
enum { BATCHES = 8 };

/* Does the work of reserve_with_clock in buffer.c. */
__attribute__((noinline)) static uint64_t imitate_event(void) {
  static uintptr_t mark;
  uintptr_t old = mark;
  __atomic_compare_exchange_n(&mark, &old, old + 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return arch_ticks();
}

uint64_t measure_clock_cost(void) {
  uint64_t least = UINT64_MAX;
  for (int batch = 0; batch < BATCHES; batch++) {
    uint64_t start = imitate_event();
    uint64_t end = start;
    for (int i = 0; i < INSTR_CLOCK_BATCH; i++)
      end = imitate_event();
    if (end - start < least)
      least = end - start;
  }
  return least;
}

/* The file has three numbers, of which this is the second. */
uint64_t time_in_run_queue(void) {
  char text[64] = "";
  int fd = sys_open(AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY);
  if (fd < 0)
    return 0;
  SYS(read, fd, text, sizeof text - 1);
  sys_close(fd);
  uint64_t time = 0;
  int field = 0;
  for (const char *next = text; *next; next++)
    if (*next == ' ')
      field++;
    else if (field == 1)
      time = time * 10 + (uint64_t)(*next - '0');
  return time;
}
