#include "core/watched_calls.h"

#include "core/fatal_filter.h"
#include "core/fork.h"
#include "core/image.h"
#include "core/sigbus.h"

#include <linux/prctl.h>
#include <signal.h>

/* A token has one of these in its low byte, and a signal's or a filter's number above that. */
enum follow_up {
  CHECK_FORK, /* Instrumented code passes this after a system call in inline assembly. */
  NOTHING,
  CONCEAL_ACTION,
  CONCEAL_HANDLER_MASK,
  CONCEAL_MASK,
  CONCEAL_AFTER_EXEC,
  CHECK_FILTER
};
enum { DETAIL_SHIFT = 8, SIGNAL_COUNT = 64 };

static uintptr_t token_for(enum follow_up follow_up, uintptr_t detail) {
  return follow_up | detail << DETAIL_SHIFT;
}

/* ---- Sandboxes ---- */

static void set_aside_spares(void) {
  if (process_is_borrowed())
    return;
  uint64_t signals = runtime_lock();
  for (struct image *image = this_process->images; image; image = image->next)
    if (!image->retired)
      shards_set_aside_spares(&image->store);
  process_unlock(signals);
}

/* A child of vfork installs its filter for itself, but would record it in its parent's memory. */
static uintptr_t before_filter(const struct sock_filter *code, unsigned length) {
  if (process_is_borrowed())
    return NOTHING;
  set_aside_spares();
  fatal_filter_prepare(code, length);
  uint64_t signals = process_lock_quietly();
  unsigned number = seccomp_add(&this_process->sys.filters, code, length);
  process_unlock(signals);
  return token_for(CHECK_FILTER, number);
}

/* Programs pass a null pointer to learn whether the kernel has seccomp. */
static uintptr_t before_seccomp(bool is_strict, bool is_filter, const struct sock_fprog *program) {
  if (is_strict)
    return before_filter(NULL, 0);
  if (!is_filter || (uintptr_t)program < SMALLEST_PAGE || sys_is_faulty(program) || !program->len ||
      program->len > BPF_MAXINSNS || (uintptr_t)program->filter < SMALLEST_PAGE ||
      sys_is_faulty(program->filter))
    return NOTHING;
  return before_filter(program->filter, program->len);
}

static uintptr_t before_prctl(int option, uintptr_t mode, uintptr_t program) {
  if (option != PR_SET_SECCOMP)
    return NOTHING;
  return before_seccomp(mode == SECCOMP_MODE_STRICT, mode == SECCOMP_MODE_FILTER,
                        pointer_to(program));
}

int seccomp_export_bpf(const void *context, int fd) __attribute__((weak, visibility("default")));

/* libseccomp hands out its code only through a descriptor. If that fails, all calls are avoided. */
static uintptr_t before_libseccomp(const void *context) {
  enum { LARGEST_CODE = BPF_MAXINSNS * sizeof(struct sock_filter) };
  if (!context)
    return NOTHING;
  int saved_errno = errno;
  struct sock_filter *code = seccomp_export_bpf ? sys_map_zeros(NULL, LARGEST_CODE) : NULL;
  int fd = code ? (int)SYS(memfd_create, "instr", MFD_CLOEXEC) : -1;
  long size = 0;
  if (fd >= 0 && seccomp_export_bpf(context, fd) == 0)
    size = SYS(pread64, fd, code, LARGEST_CODE, 0);
  if (fd >= 0)
    sys_close(fd);
  uintptr_t token = before_filter(code, size > 0 ? (unsigned)(size / sizeof *code) : 0);
  sys_unmap(code, LARGEST_CODE);
  errno = saved_errno;
  return token;
}

/* Most programs that call setuid are not privileged, and lose nothing by it. */
static void before_set_user(void) {
  if (this_process->secure || sys_effective_user() == 0)
    set_aside_spares();
}

/* ---- Signals ---- */

static bool blocks_faults(const sigset_t *set) {
  return set && *(const unsigned long *)set & (signal_bit(SIGBUS) | signal_bit(SIGSEGV));
}

static uintptr_t before_action(int signal, bool blocks_faults) {
  sigbus_allow_actions();
  if (signal == SIGBUS) {
    sigbus_reveal_action();
    return CONCEAL_ACTION;
  }
  if (signal < 1 || signal > SIGNAL_COUNT ||
      !(blocks_faults || this_process->sigbus.edited_actions & signal_bit(signal)))
    return NOTHING;
  sigbus_reveal_handler_mask(signal);
  return token_for(CONCEAL_HANDLER_MASK, (uintptr_t)signal);
}

static uintptr_t before_mask(const sigset_t *set) {
  if (!this_process->sigbus.edits_masks && !blocks_faults(set))
    return NOTHING;
  sigbus_reveal_mask();
  return CONCEAL_MASK;
}

/* Another program inherits the mask, and whether SIGBUS is ignored. */
static uintptr_t before_exec(void) {
  if (this_process->sigbus.program_action.handler != (uintptr_t)SIG_IGN)
    return before_mask(NULL);
  sigbus_reveal_mask();
  sigbus_reveal_action();
  return CONCEAL_AFTER_EXEC;
}

/* ---- Entry points ---- */

static uintptr_t before_system_call(uintptr_t number, uintptr_t a, uintptr_t b, uintptr_t c) {
  switch (number) {
  case SYS_seccomp:
    return before_seccomp((unsigned)a == SECCOMP_SET_MODE_STRICT && !(unsigned)b,
                          (unsigned)a == SECCOMP_SET_MODE_FILTER, pointer_to(c));
  case SYS_prctl:
    return before_prctl((int)a, b, c);
#ifdef SYS_fork
  case SYS_fork:
#endif
  case SYS_clone:
  case SYS_clone3:
    return CHECK_FORK;
  case SYS_setuid:
  case SYS_setreuid:
  case SYS_setresuid:
    before_set_user();
    return NOTHING;
  case SYS_chroot:
  case SYS_pivot_root:
  case SYS_landlock_restrict_self:
    set_aside_spares();
    return NOTHING;
  default:
    return NOTHING;
  }
}

uintptr_t watch_call(enum instr_watched_call kind, uintptr_t a, uintptr_t b, uintptr_t c,
                     uintptr_t d) {
  if (!this_process)
    return NOTHING;
  switch (kind) {
  case INSTR_CALL_SYSCALL:
    return before_system_call((unsigned)a, b, c, d);
  case INSTR_CALL_PRCTL:
    return before_prctl((int)a, b, c);
  case INSTR_CALL_SECCOMP_LOAD:
    return before_libseccomp(pointer_to(a));
  case INSTR_CALL_SET_USER:
    before_set_user();
    break;
  case INSTR_CALL_CONFINE:
    set_aside_spares();
    break;
  case INSTR_CALL_SIGACTION:
    return before_action((int)a,
                         b && blocks_faults(&((const struct sigaction *)pointer_to(b))->sa_mask));
  case INSTR_CALL_SIGNAL:
    return before_action((int)a, false);
  case INSTR_CALL_SIGNAL_MASK:
    sigbus_allow_masks();
    return before_mask(pointer_to(b));
  case INSTR_CALL_EXEC:
    return before_exec();
  }
  return NOTHING;
}

/* A call from instrumented code may go on to a function of core/interpose.c. Preparing twice for a
 * sandbox does no harm, but only one of the two may reveal and conceal the program's signals. */
EXPORT uintptr_t __instr_before_call(uintptr_t kind, uintptr_t a, uintptr_t b, uintptr_t c,
                                     uintptr_t d) {
  bool is_about_signals = kind == INSTR_CALL_SIGACTION || kind == INSTR_CALL_SIGNAL ||
                          kind == INSTR_CALL_SIGNAL_MASK || kind == INSTR_CALL_EXEC;
  if (!this_process || (is_about_signals && this_process->is_interposed))
    return NOTHING;
  if (kind == INSTR_CALL_SYSCALL && a == SYS_rt_sigaction)
    return before_action((int)b, false);
  if (kind == INSTR_CALL_SYSCALL && a == SYS_rt_sigprocmask)
    return before_mask(NULL);
  return watch_call((enum instr_watched_call)kind, a, b, c, d);
}

EXPORT void __instr_after_call(uintptr_t token, intptr_t result) {
  uintptr_t detail = token >> DETAIL_SHIFT;
  switch ((enum follow_up)(uint8_t)token) {
  case NOTHING:
    break;
  case CHECK_FORK:
    fork_notice();
    break;
  case CONCEAL_ACTION:
    sigbus_conceal_action();
    break;
  case CONCEAL_HANDLER_MASK:
    sigbus_conceal_handler_mask((int)detail);
    break;
  case CONCEAL_AFTER_EXEC:
    sigbus_conceal_action();
    sigbus_conceal_mask();
    break;
  case CONCEAL_MASK:
    sigbus_conceal_mask();
    break;
  case CHECK_FILTER:
    if ((int)result < 0)
      seccomp_withdraw(&this_process->sys.filters, (unsigned)detail);
    break;
  }
}
