/* System calls without libc, whose wrappers set errno, are cancellation points, and may be replaced
 * by the program or a sanitizer. Each returns a negated errno value on failure. */
#ifndef INSTR_RUNTIME_OS_SYS_H
#define INSTR_RUNTIME_OS_SYS_H

#include "os/mappings.h"
#include "os/minimal_calls.h"
#include "os/real_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))

/* What these functions keep for the whole process. The pointer is NULL until the runtime starts. */
struct sys_state {
  struct minimal_mode minimal;
  struct seccomp_filters filters;
  struct mappings mappings;
  bool faults_are_fatal; /* A filter keeps the runtime from recovering when a mapped file fails. */
};
extern struct sys_state *sys_state;

static inline uint64_t round_to_pages(uint64_t size) {
  return (size + PAGE - 1) & ~(uint64_t)(PAGE - 1);
}

/* Like sys_real_call, but in minimal mode other calls may stand in for it; see os/minimal_calls.h.
 */
long sys_call(long number, long a, long b, long c, long d, long e, long f);
bool sys_is_minimal(void);

/* Chooses the mode for the calls that come before there is a sys_state. */
void sys_choose_mode(void);

/* Takes the call's name and up to six arguments. */
#define SYS(...) SYS_PADDED(sys_call, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* Whatever the umask, the owner of a new file or folder can use it, and nobody else can write. */
int sys_open(int folder, const char *name, int flags);
int sys_make_folder(const char *path);
void sys_close(int fd);

/* Describes `folder` itself if `name` is empty. */
int sys_stat(int folder, const char *name, struct stat *status);
int sys_fcntl(int fd, int command, long argument);

/* These transfer all the bytes or fail. Writers must have signals blocked; see sys_forget_signal.
 */
int sys_read_at(int fd, void *bytes, size_t size, uint64_t offset);
int sys_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
int sys_truncate(int fd, uint64_t size);

/* Takes disk space for a new range, so that a full disk is noticed before the range is mapped. */
int sys_allocate(int fd, uint64_t offset, uint64_t size);

/* The same for a range that has data, which it keeps. Not every file system supports this. */
int sys_fill_holes(int fd, uint64_t offset, uint64_t size);

static inline bool sys_is_full(int error) {
  return error == -ENOSPC || error == -EDQUOT;
}

/* Returns the bytes that are free on a file's disk, or 0 if that is unknown. */
uint64_t sys_free_space(int fd);

/* Finds the first range at or after `offset` that is not a hole. It is empty and at UINT64_MAX if
 * there is none, and endless if the file system cannot tell. */
struct file_range {
  uint64_t begin;
  uint64_t end;
};
struct file_range sys_find_data(int fd, uint64_t offset);

/* Consumes the pending SIGPIPE or SIGXFSZ of a failed write, which would otherwise end the program
 * once signals are unblocked. Returns `result`. */
long sys_forget_signal(long result);

/* Maps a file; `protection` and `flags` are mmap's. */
int sys_map_file(int fd, uint64_t offset, size_t size, int protection, int flags, void **mapping);

/* Maps a range that has holes, for reading and writing. Only the pages that are written to take
 * memory and disk space. */
int sys_map_sparse(int fd, uint64_t offset, size_t size, void **mapping);

enum { ZEROS_FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* Maps zeroed private memory, in place of what is at `address` unless that is NULL. Returns NULL on
 * failure. */
void *sys_map_zeros(void *address, size_t size);
void sys_unmap(const void *address, size_t size);

/* Maps zeroed private memory at `address` unless something is there. Returns whether it did. */
bool sys_map_zeros_if_free(void *address, size_t size);

/* Puts zeroed private memory in the place of a file that has failed. Returns whether it is there.
 */
bool sys_replace_file(struct mapping *mapping);

/* Maps shared pages a second time. Returns the new address, or NULL. */
void *sys_alias(void *address, size_t size);

/* Moves a mapping over another. Threads that use `to` see the old pages or the new, never a hole.
 */
int sys_move(void *from, void *to, size_t size);

/* Whether memory is known to be readable, or known not to be. Under a seccomp filter, both may be
 * false. */
bool sys_readable(const void *address, size_t size);
bool sys_is_faulty(const void *address);

static inline uint64_t signal_bit(int signal) {
  return UINT64_C(1) << (signal - 1);
}

/* No real mask has every bit set, because SIGKILL cannot be blocked. */
#define SIGNALS_UNCHANGED UINT64_MAX

/* These two return the old mask, or SIGNALS_UNCHANGED on failure. `how` is sigprocmask's. */
uint64_t sys_change_signals(int how, uint64_t set);
uint64_t sys_block_signals(void);
void sys_restore_signals(uint64_t mask);

/* Returns zero if the clock cannot be read. */
struct timespec sys_time(clockid_t clock);

void sys_sleep(long microseconds);
uint32_t sys_effective_user(void);
unsigned long sys_descriptor_limit(void);

#endif
