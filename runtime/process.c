#include "process.h"

#include "abi/counters_abi.h"
#include "text.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

struct process *current_process;

/* The wait is timed because a seccomp filter may forbid the holder to wake anyone. */
static void wait_for_lock(struct fork_page *page) {
  const struct timespec patience = {0, 10L * 1000 * 1000};
  page->lock_is_awaited = true;
  if (page->lock_holder)
    SYS(futex, &page->lock_is_awaited, FUTEX_WAIT_PRIVATE, true, &patience);
}

bool process_is_locked_by_caller(const struct process *process) {
  return process->page.lock_holder == sys_thread_pointer();
}

uint64_t process_lock_quietly(struct process *process) {
  struct fork_page *page = &process->page;
  if (process_is_locked_by_caller(process)) {
    page->lock_depth++;
    return SIGNALS_UNCHANGED;
  }
  for (uintptr_t nobody = 0;
       !atomic_compare_exchange_strong(&page->lock_holder, &nobody, sys_thread_pointer());
       nobody = 0)
    wait_for_lock(page);
  return SIGNALS_UNCHANGED;
}

uint64_t process_lock(struct process *process) {
  uint64_t signals = sys_block_signals();
  process_lock_quietly(process);
  return signals;
}

void process_unlock(struct process *process, uint64_t signals) {
  struct fork_page *page = &process->page;
  if (page->lock_depth) {
    page->lock_depth--;
  } else {
    page->lock_holder = 0;
    if (atomic_exchange(&page->lock_is_awaited, false))
      SYS(futex, &page->lock_is_awaited, FUTEX_WAKE_PRIVATE, INT32_MAX);
  }
  sys_restore_signals(signals);
}

void process_break_lock(struct process *process) {
  process->page.lock_holder = 0;
  process->page.lock_depth = 0;
  process->page.settled = false;
}

/* Shared mappings are coherent only under one kernel, so hosts on NFS must not share a file. */
static uint64_t identify_kernel(void) {
  int fd = sys_open(AT_FDCWD, "/proc/sys/kernel/random/boot_id", O_RDONLY);
  if (fd >= 0) {
    char boot_id[36];
    int error = sys_read_at(fd, boot_id, sizeof boot_id, 0);
    sys_close(fd);
    if (!error)
      return instr_name_id(boot_id, sizeof boot_id);
  }
  static struct utsname names;
  SYS(uname, &names);
  return instr_name_id(names.nodename, string_length(names.nodename));
}

/* The kernel's random bytes also make the stack canary, and the nonce ends up in a file. Folding
 * the two halves together gives neither away. */
static uint64_t exec_nonce(void) {
  uint64_t halves[2] = {0, 0};
  const void *random = pointer_to(getauxval(AT_RANDOM));
  if (random)
    bytes_copy(halves, random, sizeof halves);
  return hash_mix(halves[0], halves[1]);
}

static void read_working_folder(char *result) {
  if (SYS(getcwd, result, PATH_MAX) < 0 || result[0] != '/')
    result[0] = '\0';
}

struct process *process_create(void) {
  static struct process last_resort;
  struct process *process = sys_map_zeros(NULL, sizeof *process);
  if (!process)
    process = &last_resort;
  process->page_is_wiped = SYS(madvise, &process->page, PAGE, MADV_WIPEONFORK) == 0;
  process->secure = getauxval(AT_SECURE) != 0;
  process->self.nonce = exec_nonce();
  process->host = hash_mix(identify_kernel(), sys_effective_user());
  read_working_folder(process->start_folder);
  process_settle(process);
  return process;
}

void process_use(struct process *process) {
  sys_state = &process->sys;
  atomic_thread_fence(memory_order_release);
  current_process = process;
}

static bool has_other_pid(const struct process *process) {
  long pid = SYS(getpid);
  return pid > 0 && (uint64_t)pid != process->self.pid;
}

bool process_has_forked(const struct process *process) {
  return !process->page.settled || (!process->page_is_wiped && has_other_pid(process));
}

bool process_is_borrowed(const struct process *process) {
  return !process_has_forked(process) && has_other_pid(process);
}

void process_settle(struct process *process) {
  owner_identify(&process->self);
  /* The clock tells apart children with a reused pid, and a reloaded copy of the runtime. */
  struct timespec now = {0, 0};
  SYS(clock_gettime, CLOCK_MONOTONIC, &now);
  uint64_t moment = hash_mix(hash_mix(process->self.pid, now.tv_sec), now.tv_nsec);
  process->random = hash_mix(process->self.nonce, moment);
  process->page.settled = true;
}

int process_thread_id(const struct process *process) {
  long id = (uint64_t)SYS(getpid) == process->self.pid ? SYS(gettid) : 0;
  return id > 0 ? (int)id : UNKNOWN_THREAD;
}

bool process_caller_forked(const struct process *process) {
  int caller = process_thread_id(process);
  return caller == UNKNOWN_THREAD || (uint64_t)caller == process->self.pid;
}

bool process_has_thread(const struct process *process, int id) {
  return id == UNKNOWN_THREAD || (id && SYS(tgkill, process->self.pid, id, 0) != -ESRCH);
}

uint64_t process_random(struct process *process) {
  return hash_mix(process->random++, 0);
}

static struct iovec piece(const char *string) {
  return (struct iovec){(void *)string, string_length(string)};
}

void print_warning(const char *const *parts) {
  enum { MAX_PIECES = 8 };
  struct iovec pieces[MAX_PIECES];
  int count = 0;
  pieces[count++] = piece("instr: ");
  while (*parts && count < MAX_PIECES - 1)
    pieces[count++] = piece(*parts++);
  pieces[count++] = piece("\n");
  uint64_t signals = sys_block_signals();
  sys_forget_signal(SYS(writev, STDERR_FILENO, pieces, count));
  sys_restore_signals(signals);
}

void process_warn(struct process *process, const char *folder, int error) {
  if (process->warned)
    return;
  process->warned = true;
  const char *cause = error == -ENODEV ? "No shared mappings" : strerrordesc_np(-error);
  const char *parts[] = {"cannot count in ",
                         folder,
                         ": ",
                         cause ? cause : "Unknown error",
                         "; will try to save the counts at exit",
                         NULL};
  print_warning(parts);
}

int absolute_path(const char *base, const char *path, char *result) {
  struct text text = text_start(result, PATH_MAX);
  if (path[0] != '/') {
    if (base)
      text_add(&text, base);
    else
      read_working_folder(result);
    text.size = string_length(result);
    if (text.size && result[text.size - 1] != '/')
      text_add(&text, "/");
  }
  text_add(&text, path);
  return text.cut ? -ENAMETOOLONG : 0;
}
