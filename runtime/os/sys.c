#include "os/sys.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum { FILE_MODE = 0644, FOLDER_MODE = 0755 };

struct sys_state *sys_state;

static struct minimal_mode early_mode;

static const struct minimal_mode *mode(void) {
  return sys_state ? &sys_state->minimal : &early_mode;
}

void sys_choose_mode(void) {
  early_mode.is_on = minimal_mode_is_needed();
}

bool sys_is_minimal(void) {
  return mode()->is_on;
}

long sys_call(long number, long a, long b, long c, long d, long e, long f) {
  return sys_is_minimal() ? minimal_call(mode(), number, a, b, c, d, e, f)
                          : sys_real_call(number, a, b, c, d, e, f);
}

static void remember_mapping(const void *address, size_t size) {
  if (sys_state)
    mappings_add(&sys_state->mappings, address, size);
}

static bool forget_mapping(const void *address) {
  return sys_state && mappings_remove(&sys_state->mappings, address);
}

/* A strict umask may withhold from the owner rights that later runs and readers need. Returns the
 * mode that restores them, or 0 if none is missing. */
static mode_t mode_with_rights(int folder, const char *name, mode_t rights) {
  struct stat status;
  if (sys_stat(folder, name, &status) || (status.st_mode & rights) == rights)
    return 0;
  return (status.st_mode & ALLPERMS) | rights;
}

int sys_open(int folder, const char *name, int flags) {
  /* glibc defines O_LARGEFILE as the kernel does, which is 0 where it is implied. */
  int fd = (int)SYS(openat, folder, name, flags | O_CLOEXEC | O_LARGEFILE | O_NOCTTY, FILE_MODE);
  mode_t mode = fd >= 0 && flags & O_CREAT ? mode_with_rights(fd, "", S_IRUSR | S_IWUSR) : 0;
  if (mode)
    SYS(fchmod, fd, mode);
  return fd;
}

int sys_make_folder(const char *path) {
  int error = (int)SYS(mkdirat, AT_FDCWD, path, FOLDER_MODE);
  mode_t mode = error ? 0 : mode_with_rights(AT_FDCWD, path, S_IRWXU);
  if (mode)
    SYS(fchmodat, AT_FDCWD, path, mode);
  return error;
}

void sys_close(int fd) {
  SYS(close, fd);
}

int sys_stat(int folder, const char *name, struct stat *status) {
  status->st_ino = 0;
  return (int)SYS(fstatat64, folder, name, status, AT_EMPTY_PATH);
}

int sys_fcntl(int fd, int command, long argument) {
  return (int)SYS(fcntl64, fd, command, argument);
}

long sys_forget_signal(long result) {
  if (result == -EPIPE || result == -EFBIG) {
    uint64_t set = signal_bit(result == -EPIPE ? SIGPIPE : SIGXFSZ);
    struct timespec no_wait = {0, 0};
    SYS(rt_sigtimedwait, &set, NULL, &no_wait, sizeof set);
  }
  return result;
}

int sys_read_at(int fd, void *bytes, size_t size, uint64_t offset) {
  for (size_t done = 0; done < size;) {
    long count = SYS(pread64, fd, (char *)bytes + done, size - done, ARCH_WIDE(offset + done));
    if (count <= 0)
      return count ? (int)count : -EBADMSG;
    done += (size_t)count;
  }
  return 0;
}

int sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset) {
  for (size_t done = 0; done < size;) {
    long count =
        SYS(pwrite64, fd, (const char *)bytes + done, size - done, ARCH_WIDE(offset + done));
    if (count <= 0)
      return count ? (int)sys_forget_signal(count) : -ENOSPC;
    done += (size_t)count;
  }
  return 0;
}

int sys_truncate(int fd, uint64_t size) {
  return (int)sys_forget_signal(SYS(ftruncate64, fd, ARCH_WIDE(size)));
}

int sys_fill_holes(int fd, uint64_t offset, uint64_t size) {
  int error = (int)sys_forget_signal(SYS(fallocate, fd, 0, ARCH_WIDE(offset), ARCH_WIDE(size)));
  return error == -ENOSYS ? -EOPNOTSUPP : error;
}

int sys_allocate(int fd, uint64_t offset, uint64_t size) {
  static char zeros[SMALLEST_PAGE];
  int error = sys_fill_holes(fd, offset, size);
  if (error != -EOPNOTSUPP)
    return error;
  error = 0;
  for (uint64_t done = 0; done < size && !error; done += SMALLEST_PAGE)
    error = sys_write_at(fd, zeros, size - done < SMALLEST_PAGE ? size - done : SMALLEST_PAGE,
                         offset + done);
  return error;
}

uint64_t sys_free_space(int fd) {
  struct statfs disk;
  disk.f_bavail = disk.f_bsize = 0;
  SYS(fstatfs64, fd, ARCH_STATFS_RESULT(&disk));
  return (uint64_t)disk.f_bavail * (uint64_t)disk.f_bsize;
}

static int64_t seek(int fd, uint64_t offset, int whence) {
#ifdef SYS__llseek
  int64_t found = 0;
  long error = SYS(_llseek, fd, offset >> 32, offset, &found, whence);
  return error ? error : found;
#else
  return SYS(lseek, fd, offset, whence);
#endif
}

struct file_range sys_find_data(int fd, uint64_t offset) {
  int64_t begin = seek(fd, offset, SEEK_DATA);
  if (begin < (int64_t)offset)
    return (struct file_range){begin == -ENXIO ? UINT64_MAX : offset, UINT64_MAX};
  int64_t end = seek(fd, (uint64_t)begin, SEEK_HOLE);
  return (struct file_range){(uint64_t)begin, end > begin ? (uint64_t)end : UINT64_MAX};
}

int sys_map_file(int fd, uint64_t offset, size_t size, int protection, int flags, void **mapping) {
  long result = SYS(mmap2, NULL, size, protection, flags, fd, ARCH_MAP_OFFSET(offset));
  if (sys_is_error(result))
    return (int)result;
  *mapping = pointer_to((uintptr_t)result);
  if (fd >= 0)
    remember_mapping(*mapping, size);
  return 0;
}

/* Without the advice, a fault would bring in the pages around it too, and perhaps as one large page
 * that is given disk space as a whole. */
int sys_map_sparse(int fd, uint64_t offset, size_t size, void **mapping) {
  int error = sys_map_file(fd, offset, size, PROT_READ | PROT_WRITE, MAP_SHARED, mapping);
  if (!error)
    SYS(madvise, *mapping, size, MADV_RANDOM);
  return error;
}

static void *map_anonymous(void *address, size_t size, int placement) {
  long result = SYS(mmap2, address, size, PROT_READ | PROT_WRITE, ZEROS_FLAGS | placement, -1);
  return sys_is_error(result) ? NULL : pointer_to((uintptr_t)result);
}

void *sys_map_zeros(void *address, size_t size) {
  void *result = map_anonymous(address, size, address ? MAP_FIXED : 0);
  if (result && address)
    forget_mapping(address);
  return result;
}

bool sys_map_zeros_if_free(void *address, size_t size) {
  void *result = map_anonymous(address, size, MAP_FIXED_NOREPLACE);
  /* A kernel that does not know the flag takes the address as a hint. */
  if (result != address)
    sys_unmap(result, size);
  return result == address;
}

static bool replace_file(const struct mapping *mapping) {
  void *address = pointer_to(mapping->begin);
  size_t size = mapping->size;
  if (!mapping->prepare_replacement)
    return map_anonymous(address, size, MAP_FIXED) != NULL;
  /* Other threads must not see the memory before it is ready. */
  void *zeros = map_anonymous(NULL, size, 0);
  if (!zeros)
    return false;
  mapping->prepare_replacement(zeros);
  return !sys_is_error(SYS(mremap, zeros, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, address));
}

bool sys_replace_file(struct mapping *mapping) {
  if (!mapping->replaced)
    mapping->replaced = replace_file(mapping);
  return mapping->replaced;
}

void sys_unmap(const void *address, size_t size) {
  if (!address || !size)
    return;
  forget_mapping(address);
  SYS(munmap, address, size);
}

void *sys_alias(void *address, size_t size) {
  long result = SYS(mremap, address, 0, size, MREMAP_MAYMOVE);
  if (sys_is_error(result))
    return NULL;
  remember_mapping(pointer_to((uintptr_t)result), size);
  return pointer_to((uintptr_t)result);
}

int sys_move(void *from, void *to, size_t size) {
  /* Another thread may fault at `to` at any moment, so that address is never without an entry. */
  bool is_file = forget_mapping(from);
  struct mapping *old = sys_state ? mappings_find(&sys_state->mappings, to) : NULL;
  if (is_file && !old)
    remember_mapping(to, size);
  long result = SYS(mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to);
  if (sys_is_error(result)) {
    if (is_file && !old)
      forget_mapping(to);
    return (int)result;
  }
  if (!is_file)
    forget_mapping(to);
  else if (old && old->begin == (uintptr_t)to)
    old->replaced = false;
  return 0;
}

static bool is_in_loaded_object(uintptr_t address) {
  struct dl_find_object found;
  return _dl_find_object(pointer_to(address), &found) == 0;
}

/* A futex wait with a zero timeout reads a word, and fails with EFAULT if it cannot. Unlike
 * process_vm_readv, futex is a call that nearly every sandbox allows. */
static long probe_page(uintptr_t page) {
  enum { UNLIKELY_WORD = 0x5bd1e995 };
  const struct timespec no_wait = {0, 0};
  if (sys_is_minimal())
    return minimal_probe_page(pointer_to(page * SMALLEST_PAGE));
  return SYS(futex, page * SMALLEST_PAGE, FUTEX_WAIT_PRIVATE, UNLIKELY_WORD, &no_wait);
}

bool sys_is_faulty(const void *address) {
  return probe_page((uintptr_t)address / SMALLEST_PAGE) == -EFAULT;
}

bool sys_readable(const void *address, size_t size) {
  uintptr_t first = (uintptr_t)address / SMALLEST_PAGE;
  uintptr_t last = ((uintptr_t)address + size - 1) / SMALLEST_PAGE;
  if (first == 0 || last < first)
    return false;
  for (uintptr_t page = first; page <= last; page++) {
    long result = probe_page(page);
    uintptr_t byte = page == first ? (uintptr_t)address : page * SMALLEST_PAGE;
    if (result == -EPERM ? !is_in_loaded_object(byte) : result != -EAGAIN && result != -ETIMEDOUT)
      return false;
  }
  return true;
}

uint64_t sys_change_signals(int how, uint64_t set) {
  uint64_t old = SIGNALS_UNCHANGED;
  SYS(rt_sigprocmask, how, &set, &old, sizeof set);
  return old;
}

uint64_t sys_block_signals(void) {
  /* A sandbox may answer system calls from a SIGSYS handler, and a mapped file may raise SIGBUS. */
  return sys_change_signals(SIG_BLOCK, ~(signal_bit(SIGSYS) | signal_bit(SIGBUS)));
}

void sys_restore_signals(uint64_t mask) {
  if (mask != SIGNALS_UNCHANGED)
    sys_change_signals(SIG_SETMASK, mask);
}

struct timespec sys_time(clockid_t clock) {
  struct timespec now = {0, 0};
  SYS(clock_gettime, clock, &now);
  return now;
}

void sys_sleep(long microseconds) {
  struct timespec time = {0, microseconds * 1000};
  SYS(nanosleep, &time);
}

uint32_t sys_effective_user(void) {
  return (uint32_t)SYS(geteuid32);
}

unsigned long sys_descriptor_limit(void) {
  struct rlimit limit = {0, 0};
  SYS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
  return (unsigned long)limit.rlim_cur;
}
