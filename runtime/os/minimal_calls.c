#include "os/minimal_calls.h"

#include "os/real_calls.h"
#include "os/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

static long open_path(long folder, const char *name, int flags) {
  return SYS_REAL(openat, folder, name, flags | O_CLOEXEC | O_LARGEFILE);
}

/* ---- What /proc says ---- */

static const char own_status[] = "/proc/self/status";

/* Returns the number that follows `label`, which starts with a newline, or else -EPERM. */
static int64_t read_number(const char *path, const char *label) {
  long fd = open_path(AT_FDCWD, path, O_RDONLY);
  if (fd < 0)
    return -EPERM;
  int64_t number = -EPERM;
  const char *expected = label;
  char bytes[1024];
  bool is_done = false;
  for (long size; !is_done && (size = SYS_REAL(read, fd, bytes, sizeof bytes)) > 0;) {
    for (long i = 0; i < size && !is_done; i++) {
      char byte = bytes[i];
      if (*expected)
        expected = byte == *expected ? expected + 1 : label + (byte == '\n');
      else if (byte >= '0' && byte <= '9' && number < INT64_MAX / 10)
        number = (number < 0 ? 0 : number * 10) + (byte - '0');
      else
        is_done = number >= 0 || (byte != ' ' && byte != '\t');
    }
  }
  SYS_REAL(close, fd);
  return number;
}

/* A container's filter covers its first process too, and is made for programs of every kind. */
static bool has_containers_filter(void) {
  /* Before Linux 5.9 there is only the mode, and no count. */
  const char *label = "\nSeccomp_filters:";
  if (read_number(own_status, label) < 0)
    label = "\nSeccomp:";
  return read_number("/proc/1/status", label) == read_number(own_status, label) &&
         read_number(own_status, "\nTgid:") != 1;
}

bool minimal_mode_is_needed(void) {
  const char *trust = secure_getenv("INSTR_TRUST_SECCOMP");
  return !(trust && string_equal(trust, "1")) && read_number(own_status, "\nSeccomp:") > 0 &&
         !has_containers_filter();
}

static long check_path(const char *path) {
  long fd = open_path(AT_FDCWD, path, O_PATH);
  return fd < 0 ? fd : SYS_REAL(close, fd);
}

/* Answers as kill does for signal 0. A missing entry means nothing if `witness` is hidden too. */
static long find_task(const char *folder, long id, const char *witness) {
  char path[48];
  struct text text = text_start(path, sizeof path);
  text_add(&text, folder);
  text_add_number(&text, (uintptr_t)id, 10);
  return check_path(path) == -ENOENT && check_path(witness) == 0 ? -ESRCH : 0;
}

static long find_process(long id) {
  return find_task("/proc/", id, "/proc/1");
}

/* ---- Files ---- */

/* Which system call describes a descriptor depends on the processor and on glibc's release. Its
 * fstat makes the same one as its loader. */
static long describe(long fd, struct stat *status) {
  if (!sys_filters_allow(SYS_fstatat64, fd, (long)"", (long)status, AT_EMPTY_PATH, 0, 0))
    return -EPERM;
  int saved_errno = errno;
  long result = fstat((int)fd, status) ? -errno : 0;
  errno = saved_errno;
  return result;
}

static long describe_path(long folder, const char *name, struct stat *status) {
  if (!name[0])
    return describe(folder, status);
  long fd = open_path(folder, name, O_PATH);
  if (fd < 0)
    return fd;
  long result = describe(fd, status);
  SYS_REAL(close, fd);
  return result;
}

static int64_t file_size(long fd) {
  struct stat status;
  status.st_size = 0;
  long error = describe(fd, &status);
  return error ? error : status.st_size;
}

/* Files are opened with O_APPEND. Passing the limit would raise SIGXFSZ, which cannot be blocked.
 */
static long append(long fd, const void *bytes, size_t size, uint64_t end) {
  int64_t limit = read_number("/proc/self/limits", "\nMax file size");
  return limit >= 0 && end + size > (uint64_t)limit ? -EFBIG : SYS_REAL(write, fd, bytes, size);
}

static long grow(long fd, uint64_t wanted) {
  static char zeros[1 << 18];
  int64_t size = file_size(fd);
  while (size >= 0 && (uint64_t)size < wanted) {
    uint64_t missing = wanted - (uint64_t)size;
    long count = append(fd, zeros, missing < sizeof zeros ? missing : sizeof zeros, size);
    size = count < 0 ? count : size + count;
  }
  return size < 0 ? (long)size : 0;
}

/* Reads or writes at an offset, and may stop at the end of the file. */
static long transfer(long fd, char *bytes, size_t size, uint64_t offset, bool writes) {
  int64_t end = file_size(fd);
  if (end < 0)
    return (long)end;
  if (offset >= (uint64_t)end) {
    long error = writes ? grow(fd, offset) : 0;
    return writes && !error ? append(fd, bytes, size, offset) : error;
  }
  if (size > (uint64_t)end - offset)
    size = (size_t)((uint64_t)end - offset);
  size_t lead = offset % PAGE;
  long mapping = SYS_REAL(mmap2, NULL, lead + size, writes ? PROT_READ | PROT_WRITE : PROT_READ,
                          MAP_SHARED, fd, ARCH_MAP_OFFSET(offset - lead));
  if (sys_is_error(mapping))
    return mapping;
  char *place = pointer_to((uintptr_t)mapping + lead);
  bytes_copy(writes ? place : bytes, writes ? bytes : place, size);
  SYS_REAL(munmap, mapping, lead + size);
  return (long)size;
}

/* Descriptors are raised by filling the numbers below, so they are not raised far. */
enum { DESCRIPTOR_LIMIT = 64 };

static long open_again_from(long fd, long lowest) {
  int fillers[DESCRIPTOR_LIMIT];
  int count = 0;
  long next;
  while ((next = open_path(AT_FDCWD, "/", O_PATH)) >= 0 && next < lowest)
    fillers[count++] = (int)next;
  if (next >= 0)
    SYS_REAL(close, next);
  char path[32];
  struct text text = text_start(path, sizeof path);
  text_add(&text, "/proc/self/fd/");
  text_add_number(&text, (uintptr_t)fd, 10);
  long result = open_path(AT_FDCWD, path, O_RDWR | O_APPEND);
  while (count)
    SYS_REAL(close, fillers[--count]);
  return result;
}

/* The lock of a process that has ended is taken over. There is no call to sleep with, so the
 * attempts are what passes the time: several seconds, if the holder has been stopped. */
static long set_lock(atomic_long *lock, const struct flock *range) {
  enum { ATTEMPTS = 1000 };
  long self = (long)read_number(own_status, "\nTgid:");
  if (!lock || self < 0)
    return -ENOLCK;
  if (range->l_type == F_UNLCK)
    return *lock = 0;
  for (int i = 0; i < ATTEMPTS; i++) {
    long holder = *lock;
    if ((!holder || find_process(holder)) && atomic_compare_exchange_strong(lock, &holder, self))
      return 0;
  }
  return -EAGAIN;
}

/* A shell has usually left the answer in the environment. */
static long working_folder(char *result, size_t capacity) {
  const char *path = secure_getenv("PWD");
  struct stat named, real;
  named.st_dev = real.st_dev = named.st_ino = real.st_ino = 0;
  if (!path || path[0] != '/' || string_length(path) >= capacity ||
      describe_path(AT_FDCWD, path, &named) || describe_path(AT_FDCWD, ".", &real) ||
      named.st_dev != real.st_dev || named.st_ino != real.st_ino)
    return SYS_REAL(getcwd, result, capacity);
  bytes_copy(result, path, string_length(path) + 1);
  return 0;
}

static long write_pieces(long fd, const struct iovec *pieces, long count) {
  long result = 0;
  for (long i = 0; i < count && result >= 0; i++)
    result = SYS_REAL(write, fd, pieces[i].iov_base, pieces[i].iov_len);
  return result;
}

/* The kernel reads a path up to its end, or for exactly one page. */
long minimal_probe_page(const void *page) {
  long fd = open_path(-1, page, O_PATH);
  if (fd >= 0)
    SYS_REAL(close, fd);
  return fd == -EFAULT || fd == -EPERM ? fd : -EAGAIN;
}

/* ---- The mode ---- */

void minimal_mode_start(struct minimal_mode *mode) {
  long page = SYS_REAL(mmap2, NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
  mode->file_lock = sys_is_error(page) ? NULL : pointer_to((uintptr_t)page);
  mode->is_on = true;
}

long minimal_call(const struct minimal_mode *mode, long number, long a, long b, long c, long d,
                  long e, long f) {
  switch (number) {
  case SYS_openat:
    return SYS_REAL(openat, a, b, c & O_RDWR ? c | O_APPEND : c, d);
  case SYS_fstatat64:
    return describe_path(a, pointer_to(b), pointer_to(c));
  case SYS_pread64:
  case SYS_pwrite64:
    return transfer(a, pointer_to(b), c, ARCH_JOIN_WIDE(d, e), number == SYS_pwrite64);
  case SYS_ftruncate64: /* Nothing is cut, since readers ignore what follows the recorded end. */
    return grow(a, ARCH_JOIN_WIDE(b, c));
  case SYS_fallocate:
    return grow(a, ARCH_JOIN_WIDE(c, d) +
                       (sizeof d == sizeof(uint64_t) ? (uint64_t)d : ARCH_JOIN_WIDE(e, f)));
  case SYS_fcntl64:
    if (b == F_SETLK)
      return set_lock(mode->file_lock, pointer_to(c));
    return b == F_DUPFD_CLOEXEC ? open_again_from(a, c) : -EPERM;
  case SYS_prlimit64:
    ((struct rlimit *)pointer_to(d))->rlim_cur = DESCRIPTOR_LIMIT;
    return 0;
  case SYS_writev:
    return write_pieces(a, pointer_to(b), c);
  case SYS_getcwd:
    return working_folder(pointer_to(a), b);
  case SYS_geteuid32:
    return (long)getauxval(AT_EUID);
  case SYS_getpid:
    return (long)read_number(own_status, "\nTgid:");
  case SYS_gettid:
    return (long)read_number("/proc/thread-self/status", "\nPid:");
  case SYS_kill:
    return b ? -EPERM : find_process(a);
  case SYS_tgkill:
    return find_task("/proc/self/task/", b, "/proc/self/task");
  case SYS_rt_sigaction:
    return mode->may_set_actions ? SYS_REAL(rt_sigaction, a, b, c, d) : -EPERM;
  case SYS_rt_sigprocmask:
    return mode->may_set_masks ? SYS_REAL(rt_sigprocmask, a, b, c, d) : -EPERM;
  case SYS_close:
  case SYS_mmap2:
  case SYS_munmap:
  /* The rest have no substitute, and are reached only in the case that each comment gives. */
  case SYS_futex:         /* Threads contend for the runtime. */
  case SYS_mkdirat:       /* The folder is missing. */
  case SYS_fchmod:        /* The umask locks the owner out. */
  case SYS_fchmodat:      /* The same. */
  case SYS_mremap:        /* A live shard has to move. */
  case SYS_clock_gettime: /* A trace is taken. */
    return sys_real_call(number, a, b, c, d, e, f);
  default:
    return -EPERM;
  }
}
