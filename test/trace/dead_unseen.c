// Reads in uninstrumented code cause no false report, and instrumented calls hide no dead write.
// RUN: %clang -O2 -DPLAIN -c %s -o %t.plain.o
// RUN: %{cc} -O2 %{collect}=dead-writes -DLIBRARY -fPIC -shared %s -o %t.so %runtime
// RUN: %{cc} -O0 %{collect}=dead-writes %s %t.plain.o %t.so -o %t %runtime -pthread
// RUN: %t && %{pairs} | FileCheck %s
// RUN: %{cc} -O2 %{collect}=dead-writes %s %t.plain.o %t.so -o %t %runtime -pthread -no-pie
// RUN: %{fresh} %t && %{pairs} | FileCheck %s
// CHECK: pair 28 global found
// CHECK-NOT: pair
#include "Inputs/test.h"

#include <sched.h>
#include <setjmp.h>

extern volatile char *remembered;
void plain_read(void);
void plain_alternate(void (*callback)(volatile char *));
void *plain_thread(void *unused);
void *plain_reply(void *turn);
void elsewhere(void);
void overridden(void);

#if defined(PLAIN)
volatile char *remembered;

void plain_read(void) {
  (void)*remembered;
}

void plain_alternate(void (*callback)(volatile char *)) {
  volatile char own[256];
  for (int i = 0; i < 512; i++) {
    callback(own + i / 2);
    (void)own[i / 2];
  }
}

void *plain_thread(void *unused) {
  plain_read();
  return unused;
}

void *plain_reply(void *turn) {
  while (!__atomic_load_n((int *)turn, __ATOMIC_ACQUIRE))
    sched_yield();
  plain_read();
  __atomic_store_n((int *)turn, 0, __ATOMIC_RELEASE);
  return NULL;
}
#elif defined(LIBRARY)
void elsewhere(void) {
  KEEP(0);
}
#else
char text[16];
volatile int found;
static jmp_buf target;

__attribute__((weak)) void overridden(void) {
  elsewhere();
}

NOINLINE void set(volatile char *p) {
  *p = '1';
}

NOINLINE void set_by_tail_call(volatile char *p) {
  set(p);
}

NOINLINE void read_by_tail_call(void) {
  plain_read();
}

NOINLINE void use_frame(void) {
  volatile char own[300];
  char passed[8];
  for (int i = 0; i < 300; i++)
    own[i] = 1;
  set(passed);
  (void)own[0];
}

NOINLINE void read_and_jump(void) {
  (void)*(volatile char *)text;
  longjmp(target, 1);
}

static void through_libc(void) {
  static char copy[16];
  FILE *null = fopen("/dev/null", "w");
  volatile size_t sink;
  for (int way = 0; way < 11; way++) {
    set(text);
    // clang-format off
    switch (way) {
    case 0: sink = strlen(text); break;
    case 1: fwrite(text, 1, 2, null); break;
    case 2: fprintf(null, "%d%%%*.1s", way, 3, text); break;
    case 3: sink = strtoul(text, NULL, 10); break;
    case 4: sink = (size_t)strcmp(text, copy); break;
    case 5: sink = (size_t)strchr(text, 'x'); break;
    case 6: strcpy(copy, text); break;
    case 7: sink = (size_t)getenv(text); break;
    case 8:
    case 9: putc_unlocked(text[0], null), fflush(null); break;
    default: sink = (size_t)write(fileno(null), text, 1);
    }
    // clang-format on
    (void)sink;
  }
  fclose(null);
}

static void *set_own(void *unused) {
  static _Thread_local volatile char own;
  own = 1;
  KEEP(&own);
  return unused;
}

static void through_reuse(void) {
  for (int i = 0; i < 3; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, set_own, NULL);
    pthread_join(thread, NULL);
    char *block = malloc(24);
    set(block + 20);
    free(block);
    use_frame();
  }
  plain_alternate(set);
  plain_alternate(set_by_tail_call);
}

static volatile char unshared;

NOINLINE __attribute__((no_profile_instrument_function)) static void exempt(void) {
  (void)unshared;
}

static void through_plain_code(void) {
  unshared = 1;
  exempt();
  unshared = 2;
  remembered = text;
  set(text);
  plain_read();
  set(text);
  read_by_tail_call();
  set(text);
  pthread_t thread;
  pthread_create(&thread, NULL, plain_thread, NULL);
  pthread_join(thread, NULL);
  static int turn;
  pthread_create(&thread, NULL, plain_reply, &turn);
  set(text);
  __atomic_store_n(&turn, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE)) {
  }
  set(text);
  pthread_join(thread, NULL);
  set(text);
  if (!setjmp(target))
    read_and_jump();
  set(text);
  __asm__ volatile("cmpb $0, (%0)" : : "r"(text) : "memory");
  set(text);
}

void (*volatile indirect)(void) = elsewhere;
void *(*volatile allocator)(size_t) = malloc;

int main(void) {
  through_libc();
  through_reuse();
  through_plain_code();
  for (int way = 0; way < 8; way++) {
    found = way;
    // clang-format off
    switch (way) {
    case 0: elsewhere(); break;
    case 1: indirect(); break;
    case 2: overridden(); break;
    case 3: snprintf(NULL, 0, "%d %s\n", way, text); break;
    case 4: free(allocator(1)); break;
    case 5: use_frame(); break;
    default: KEEP(0);
    }
    // clang-format on
  }
}
#endif
