/* Taking and releasing a read lock without atomic instructions, while there is one thread. */
#include "fast_path.h"

/* The start of pthread_rwlock_t. */
typedef struct {
  uint32_t state; /* The number of readers, above three bits that concern writers. */
  uint32_t others[6];
  int is_shared; /* With other processes. */
} rwlock;

enum { ONE_READER = 8, WRITER_BITS = 7 };
/* Half of the count's range, which is far from where the library reports an overflow. */
static const uint32_t MANY_READERS = 1U << 30;

/* The meaning of these fields is glibc's own affair, so a later release may change it. */
enum { LAST_KNOWN_RELEASE = 41 };

const char *gnu_get_libc_version(void);

/* The number after "2." in the version. */
static OUT_OF_LINE unsigned find_release(void) {
  const char *version = gnu_get_libc_version();
  if (version[0] != '2' || version[1] != '.')
    return UINT32_MAX;
  unsigned number = 0;
  for (version += 2; *version >= '0' && *version <= '9'; version++)
    number = number * 10 + *version - '0';
  return number;
}

INLINE void set_readers(rwlock *lock, uint32_t state) {
  static unsigned release;
  require(single_threaded);
  if (__builtin_expect(!release, false))
    release = find_release();
  require(release <= LAST_KNOWN_RELEASE);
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
