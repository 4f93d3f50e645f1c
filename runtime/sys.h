/* System calls without libc, whose wrappers set errno, are cancellation points, and may be replaced
 * by the program or a sanitizer. Each returns a negated errno value on failure. */
#ifndef INSTR_RUNTIME_SYS_H
#define INSTR_RUNTIME_SYS_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#if !defined(__linux__) || !(defined(__x86_64__) || defined(__i386__))
#error "The runtime supports Linux on x86-64 and i386"
#endif

#define EXPORT __attribute__((visibility("default")))

enum { PAGE = 4096 };

static inline uint64_t round_to_pages(uint64_t size) {
  return (size + PAGE - 1) & ~(uint64_t)(PAGE - 1);
}

/* For addresses that come from the kernel, an ELF file or a table's key. */
static inline void *pointer_to(uintptr_t address) {
  return (void *)address;
}

long sys_call(long number, long a, long b, long c, long d, long e, long f);

/* Takes the call's name and up to six arguments. */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                    \
  sys_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

int sys_open(int folder, const char *name, int flags);
void sys_close(int fd);

/* Describes `folder` itself if `name` is empty. */
int sys_stat(int folder, const char *name, struct stat *status);
int sys_fcntl(int fd, int command, long argument);

/* Transfer all the bytes or fail. Writers must have signals blocked: see sys_forget_signal. */
int sys_read_at(int fd, void *bytes, size_t size, uint64_t offset);
int sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
int sys_truncate(int fd, uint64_t size);
int sys_allocate(int fd, uint64_t offset, uint64_t size);

/* Takes back the SIGPIPE or SIGXFSZ that came with a failed write, which would end the program. */
long sys_forget_signal(long result);

/* Maps a file; `protection` and `flags` are mmap's. */
int sys_map_file(int fd, uint64_t offset, size_t size, int protection, int flags, void **mapping);

/* Zeroed private memory, in place of what is at `address` unless that is NULL. NULL on failure. */
void *sys_map_zeros(void *address, size_t size);
void sys_unmap(const void *address, size_t size);

/* A second mapping of shared pages, or NULL. */
void *sys_alias(void *address, size_t size);

/* Moves a mapping over another. Threads that use `to` see the old pages or the new, never a hole.
 */
int sys_move(void *from, void *to, size_t size);

bool sys_readable(const void *address, size_t size);

/* Returns the mask to restore. */
uint64_t sys_block_signals(void);
void sys_restore_signals(uint64_t mask);

void sys_sleep(long microseconds);
uint32_t sys_effective_user(void);
unsigned long sys_descriptor_limit(void);

/* Differs between live threads, and stays the same across fork. */
uintptr_t sys_thread_pointer(void);

#endif
