/* Taking and releasing a read lock without atomic instructions, while there is one thread. */
#include "glibc_release.h"

/* The start of pthread_rwlock_t. */
typedef struct {
  uint32_t state; /* The number of readers, above three bits that concern writers. */
  uint32_t others[6];
  int is_shared; /* With other processes. */
} rwlock;

enum { ONE_READER = 8, WRITER_BITS = 7 };
/* Half of the count's range, which is far from where the library reports an overflow. */
static const uint32_t MANY_READERS = 1U << 30;

INLINE void set_readers(rwlock *lock, uint32_t state) {
  require(single_threaded);
  require_known_glibc();
  require(!(state & WRITER_BITS) && state < MANY_READERS && !lock->is_shared);
  lock->state = state;
}

int fast_rwlock_rdlock(rwlock *lock) {
  set_readers(lock, __atomic_load_n(&lock->state, __ATOMIC_RELAXED) + ONE_READER);
  return 0;
}

int fast_rwlock_unlock(rwlock *lock) {
  set_readers(lock, __atomic_load_n(&lock->state, __ATOMIC_RELAXED) - ONE_READER);
  return 0;
}
