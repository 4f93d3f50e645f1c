// A read lock ends up as the library would leave it, and other threads and processes still count.
// RUN: %check_transform library %t %s
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clang -x assembler - -o %t.on -lm && %t.on > /dev/null
#include "../support/program.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// CHECK-LABEL: take:
// CHECK:       __libc_single_threaded
// REMARK: library: pthread_rwlock_rdlock
APART int take(pthread_rwlock_t *lock) {
  return pthread_rwlock_rdlock(lock);
}

// REMARK: library: pthread_rwlock_unlock
APART int release(pthread_rwlock_t *lock) {
  return pthread_rwlock_unlock(lock);
}

static void use_alone(pthread_rwlock_t *lock) {
  int held = 0;
  for (int step = 0; step < 20000; step++) {
    int result = 0;
    if (held && below(3)) {
      result = release(lock);
      held--;
    } else {
      result = below(8) ? take(lock) : pthread_rwlock_trywrlock(lock);
      held += !result;
    }
    note(result);
    note(lock->__data.__readers);
  }
  for (; held; held--)
    release(lock);
}

static void *read_often(void *lock) {
  for (int step = 0; step < 500000; step++) {
    take(lock);
    release(lock);
  }
  return NULL;
}

int main(int count, char **arguments) {
  (void)arguments;
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  use_alone(&lock);
  report("alone");
  if (count == 1)
    return 0;

  pthread_rwlock_t *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_rwlock_init(shared, &attributes);
  const pid_t child = fork();
  read_often(shared);
  if (!child)
    _exit(0);
  wait(NULL);

  pthread_t thread = 0;
  pthread_create(&thread, NULL, read_often, &lock);
  read_often(&lock);
  pthread_join(thread, NULL);
  printf("%d %d\n", pthread_rwlock_trywrlock(shared), pthread_rwlock_trywrlock(&lock));
  return 0;
}
