#include "os/process.h"

#include "abi/counters_abi.h"
#include "os/strings.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <time.h>

struct process *this_process;

/* The wait is timed because a seccomp filter may forbid the holder to wake anyone. */
static void wait_for_lock(struct fork_page *page) {
  const struct timespec patience = {0, 10L * 1000 * 1000};
  page->lock_is_awaited = true;
  if (page->lock_holder)
    SYS(futex, &page->lock_is_awaited, FUTEX_WAIT_PRIVATE, true, &patience);
}

bool process_is_locked_by_caller(void) {
  return this_process->page.lock_holder == arch_thread_pointer();
}

uint64_t process_lock_quietly(void) {
  struct fork_page *page = &this_process->page;
  if (process_is_locked_by_caller()) {
    page->lock_depth++;
    return SIGNALS_UNCHANGED;
  }
  for (uintptr_t nobody = 0;
       !atomic_compare_exchange_strong(&page->lock_holder, &nobody, arch_thread_pointer());
       nobody = 0)
    wait_for_lock(page);
  return SIGNALS_UNCHANGED;
}

uint64_t process_lock(void) {
  uint64_t signals = sys_block_signals();
  process_lock_quietly();
  return signals;
}

void process_unlock(uint64_t signals) {
  struct fork_page *page = &this_process->page;
  if (page->lock_depth) {
    page->lock_depth--;
  } else {
    page->lock_holder = 0;
    if (atomic_exchange(&page->lock_is_awaited, false))
      SYS(futex, &page->lock_is_awaited, FUTEX_WAKE_PRIVATE, INT32_MAX);
  }
  sys_restore_signals(signals);
}

void process_break_lock(void) {
  this_process->page.lock_holder = 0;
  this_process->page.lock_depth = 0;
  this_process->page.settled = false;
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

/* Returns a number that is new after exec, and inherited by fork. It ends up in a file, and the
 * kernel's random bytes also make the stack canary, so the two halves are hashed together to give
 * neither away. */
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

static void settle(struct process *process) {
  owner_identify(&process->self);
  /* The clock tells apart children with a reused pid, and a reloaded copy of the runtime. */
  struct timespec now =
      sys_is_minimal() ? (struct timespec){0, (long)arch_ticks()} : sys_time(CLOCK_MONOTONIC);
  uint64_t moment = hash_mix(hash_mix(process->self.pid, now.tv_sec), now.tv_nsec);
  process->random = hash_mix(process->self.nonce, moment);
  process->page.settled = true;
}

/* An emulator such as QEMU may accept any advice and follow none, so it is also offered some that
 * no kernel would take. */
bool wipe_on_fork(void *page) {
  enum { NO_SUCH_ADVICE = -1 };
  return SYS(madvise, page, PAGE, MADV_WIPEONFORK) == 0 &&
         SYS(madvise, page, PAGE, NO_SUCH_ADVICE) != 0;
}

struct process *process_create(void) {
  static _Alignas(SMALLEST_PAGE) struct process last_resort;
  struct process *process = sys_map_zeros(NULL, sizeof *process);
  if (!process)
    process = &last_resort;
  process->page_is_wiped = wipe_on_fork(&process->page);
  process->secure = getauxval(AT_SECURE) != 0;
  process->self.nonce = exec_nonce();
  settle(process);
  if (sys_is_minimal()) {
    minimal_mode_start(&process->sys.minimal);
    process->host = process->self.nonce;
  } else {
    process->host = hash_mix(identify_kernel(), sys_effective_user());
    read_working_folder(process->start_folder);
  }
  return process;
}

void process_use(struct process *process) {
  sys_state = &process->sys;
  known_filters = &process->sys.filters;
  atomic_thread_fence(memory_order_release);
  this_process = process;
}

static bool has_other_pid(void) {
  long pid = SYS(getpid);
  return pid > 0 && (uint64_t)pid != this_process->self.pid;
}

bool process_has_forked(void) {
  return !this_process->page.settled || (!this_process->page_is_wiped && has_other_pid());
}

bool process_is_borrowed(void) {
  return !process_has_forked() && has_other_pid();
}

void process_settle(void) {
  settle(this_process);
}

int process_thread_id(void) {
  long id = (uint64_t)SYS(getpid) == this_process->self.pid ? SYS(gettid) : 0;
  return id > 0 ? (int)id : UNKNOWN_THREAD;
}

bool process_caller_forked(void) {
  int caller = process_thread_id();
  return caller == UNKNOWN_THREAD || (uint64_t)caller == this_process->self.pid;
}

bool process_has_thread(int id) {
  return id == UNKNOWN_THREAD || (id && SYS(tgkill, this_process->self.pid, id, 0) != -ESRCH);
}

uint64_t process_random(void) {
  return hash_mix(this_process->random++, 0);
}

void process_warn(const char *folder, int error) {
  if (this_process->warned)
    return;
  this_process->warned = true;
  print_warning((const char *[]){"cannot count in ", folder, ": ", describe_error(error),
                                 "; will try to save the counts at exit", NULL});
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

int process_choose_folder(const char *compiled_in, char *result) {
  const char *folder = this_process->chosen_folder;
  if (!folder[0])
    folder = secure_getenv("INSTR_FEEDBACK");
  if (!folder || !folder[0])
    folder = compiled_in;
  if (!folder || !folder[0])
    folder = INSTR_DEFAULT_FOLDER;
  /* Minimal mode puts this off until it is needed, since it may take a call that is forbidden. */
  if (folder[0] != '/' && !this_process->start_folder[0] && sys_is_minimal())
    read_working_folder(this_process->start_folder);
  return absolute_path(this_process->start_folder, folder, result);
}
