/* A library whose thread-local variables are too large for static TLS. */
static _Thread_local volatile long taken[8192];

__attribute__((noinline)) static void step(void) {
  taken[0]++;
}

long steps(long count) {
  long before = taken[0];
  for (long i = 0; i < count; i++)
    step();
  return taken[0] - before;
}
