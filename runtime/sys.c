#include "sys.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>

#ifdef __x86_64__

#define SYS_fcntl64 SYS_fcntl
#define SYS_fstatat64 SYS_newfstatat
#define SYS_ftruncate64 SYS_ftruncate
#define SYS_geteuid32 SYS_geteuid
#define SYS_mmap2 SYS_mmap
#define MAP_OFFSET(offset) (offset)
#define WIDE(value) (value)
#define THREAD_SEGMENT "%%fs"

long sys_call(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

#else

#define MAP_OFFSET(offset) ((offset) / PAGE)
#define WIDE(value) (uint32_t)(value), (uint32_t)((value) >> 32)
#define THREAD_SEGMENT "%%gs"

/* The sixth argument goes in ebp, which no constraint can name. */
long sys_call(long number, long a, long b, long c, long d, long e, long f) {
  const long rest[2] = {number, f};
  long result;
  __asm__ volatile("push %%ebp; mov 4(%%eax), %%ebp; mov (%%eax), %%eax; int $0x80; pop %%ebp"
                   : "=a"(result)
                   : "0"(rest), "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
                   : "memory");
  return result;
}

#endif

enum { MAX_ERRNO = 4095, FILE_MODE = 0666 };

static bool is_error(long result) {
  return result < 0 && result >= -MAX_ERRNO;
}

static uint64_t signal_bit(int signal) {
  return UINT64_C(1) << (signal - 1);
}

int sys_open(int folder, const char *name, int flags) {
  /* glibc defines O_LARGEFILE as the kernel does, which is 0 where it is implied. */
  return (int)SYS(openat, folder, name, flags | O_CLOEXEC | O_LARGEFILE | O_NOCTTY, FILE_MODE);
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
    long count = SYS(pread64, fd, (char *)bytes + done, size - done, WIDE(offset + done));
    if (count <= 0)
      return count ? (int)count : -EBADMSG;
    done += (size_t)count;
  }
  return 0;
}

int sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset) {
  for (size_t done = 0; done < size;) {
    long count = SYS(pwrite64, fd, (const char *)bytes + done, size - done, WIDE(offset + done));
    if (count <= 0)
      return count ? (int)sys_forget_signal(count) : -ENOSPC;
    done += (size_t)count;
  }
  return 0;
}

int sys_truncate(int fd, uint64_t size) {
  return (int)sys_forget_signal(SYS(ftruncate64, fd, WIDE(size)));
}

int sys_allocate(int fd, uint64_t offset, uint64_t size) {
  return (int)sys_forget_signal(SYS(fallocate, fd, 0, WIDE(offset), WIDE(size)));
}

int sys_map_file(int fd, uint64_t offset, size_t size, int protection, int flags, void **mapping) {
  long result = SYS(mmap2, NULL, size, protection, flags, fd, MAP_OFFSET(offset));
  if (is_error(result))
    return (int)result;
  *mapping = pointer_to((uintptr_t)result);
  return 0;
}

void *sys_map_zeros(void *address, size_t size) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
  long result = SYS(mmap2, address, size, PROT_READ | PROT_WRITE, flags, -1);
  return is_error(result) ? NULL : pointer_to((uintptr_t)result);
}

void sys_unmap(const void *address, size_t size) {
  if (address && size)
    SYS(munmap, address, size);
}

void *sys_alias(void *address, size_t size) {
  long result = SYS(mremap, address, 0, size, MREMAP_MAYMOVE);
  return is_error(result) ? NULL : pointer_to((uintptr_t)result);
}

int sys_move(void *from, void *to, size_t size) {
  long result = SYS(mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to);
  return is_error(result) ? (int)result : 0;
}

/* A wait of no time reads a word, or fails with EFAULT. Unlike process_vm_readv, futex is a call
 * that every sandbox allows. */
bool sys_readable(const void *address, size_t size) {
  enum { UNLIKELY_WORD = 0x5bd1e995 };
  const struct timespec no_wait = {0, 0};
  uintptr_t first = (uintptr_t)address / PAGE;
  uintptr_t last = ((uintptr_t)address + size - 1) / PAGE;
  if (first == 0 || last < first)
    return false;
  for (uintptr_t page = first; page <= last; page++) {
    long result = SYS(futex, page * PAGE, FUTEX_WAIT_PRIVATE, UNLIKELY_WORD, &no_wait);
    if (result != -EAGAIN && result != -ETIMEDOUT)
      return false;
  }
  return true;
}

uint64_t sys_block_signals(void) {
  /* A sandbox may answer our system calls from a SIGSYS handler. */
  uint64_t all = ~signal_bit(SIGSYS);
  uint64_t old = 0;
  SYS(rt_sigprocmask, SIG_BLOCK, &all, &old, sizeof all);
  return old;
}

void sys_restore_signals(uint64_t mask) {
  SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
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

uintptr_t sys_thread_pointer(void) {
  uintptr_t pointer;
  __asm__ volatile("mov " THREAD_SEGMENT ":0, %0" : "=r"(pointer));
  return pointer;
}
