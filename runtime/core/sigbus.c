#include "core/sigbus.h"

#include "core/fork.h"
#include "core/image.h"

#include <signal.h>
#include <ucontext.h>

typedef void signal_handler(int, siginfo_t *, void *);

static bool get_action(int signal, struct kernel_sigaction *action) {
  *action = (struct kernel_sigaction){0};
  return SYS(rt_sigaction, signal, NULL, action, sizeof action->mask) == 0;
}

static bool set_action(int signal, const struct kernel_sigaction *action) {
  return SYS(rt_sigaction, signal, action, NULL, sizeof action->mask) == 0;
}

/* ---- Masks ---- */

static bool lacks_hidden_sigbus(uint64_t mask) {
  const struct sigbus_state *state = &this_process->sigbus;
  return state->edits_masks && !state->masks_are_unclear && mask & signal_bit(SIGSEGV) &&
         !(mask & signal_bit(SIGBUS));
}

static bool can_hide_sigbus(uint64_t mask) {
  struct sigbus_state *state = &this_process->sigbus;
  if (mask == SIGNALS_UNCHANGED || !state->handler || state->masks_are_unclear ||
      !(mask & signal_bit(SIGSEGV)) || !(mask & signal_bit(SIGBUS)))
    return false;
  state->edits_masks = true;
  return true;
}

/* Once the program blocks SIGSEGV without SIGBUS, the one can no longer stand for both. */
static void check_programs_mask(uint64_t mask) {
  if (mask & signal_bit(SIGSEGV) && !(mask & signal_bit(SIGBUS)))
    this_process->sigbus.masks_are_unclear = true;
}

void sigbus_reveal_mask(void) {
  if (this_process->sigbus.edits_masks && lacks_hidden_sigbus(sys_change_signals(SIG_BLOCK, 0)))
    sys_change_signals(SIG_BLOCK, signal_bit(SIGBUS));
}

void sigbus_conceal_mask(void) {
  uint64_t mask = sys_change_signals(SIG_BLOCK, 0);
  check_programs_mask(mask);
  if (can_hide_sigbus(mask))
    sys_change_signals(SIG_UNBLOCK, signal_bit(SIGBUS));
}

uint64_t sigbus_edit_inherited_mask(uint64_t mask) {
  return can_hide_sigbus(mask) ? mask & ~signal_bit(SIGBUS) : mask;
}

void sigbus_reveal_handler_mask(int signal) {
  struct kernel_sigaction action;
  if (!(this_process->sigbus.edited_actions & signal_bit(signal)) || !get_action(signal, &action) ||
      !(action.mask & signal_bit(SIGSEGV)))
    return;
  action.mask |= signal_bit(SIGBUS);
  set_action(signal, &action);
}

void sigbus_conceal_handler_mask(int signal) {
  struct kernel_sigaction action;
  if (!get_action(signal, &action) || process_is_borrowed())
    return;
  _Atomic uint64_t *edited = &this_process->sigbus.edited_actions;
  check_programs_mask(action.mask);
  if (can_hide_sigbus(action.mask)) {
    action.mask &= ~signal_bit(SIGBUS);
    *edited |= signal_bit(signal);
    set_action(signal, &action);
  } else {
    *edited &= ~signal_bit(signal);
  }
}

/* ---- The runtime's own faults ---- */

/* Returns false if the address is not in a file that the runtime has mapped, or cannot be mended.
 */
static bool recover(const void *address) {
  if (!mappings_find(&this_process->sys.mappings, address))
    return false;
  bool interrupted_runtime = process_is_locked_by_caller();
  uint64_t signals = process_lock();
  /* Recovery writes to other mapped pages, which may fail as well. */
  sys_change_signals(SIG_UNBLOCK, signal_bit(SIGBUS));
  struct mapping *mapping = mappings_find(&this_process->sys.mappings, address);
  bool recovered = !mapping || sys_replace_file(mapping);
  if (mapping && recovered)
    for (struct image *image = this_process->images; image; image = image->next)
      shards_recover(&image->store, mapping, !interrupted_runtime);
  process_unlock(signals);
  return recovered;
}

/* The program's handler is instrumented, and runs with SIGBUS blocked, so it must not fault. */
static void recover_from_cuts(void) {
  struct mappings *mappings = &this_process->sys.mappings;
  for (unsigned i = 0; i < mappings->count; i++) {
    const struct mapping *mapping = &mappings->entries[i];
    /* The mapping of a file that grows in place always reaches beyond the file's end. */
    const void *byte =
        pointer_to(mapping->begin + (mapping->grows_in_place ? 0 : mapping->size - 1));
    if (mapping->size && sys_is_faulty(byte))
      recover(byte);
  }
}

/* ---- The program's signals ---- */

/* The signal must not be lost, so minimal mode makes these calls too. */
static void send_again(siginfo_t *info, bool to_thread) {
  long pid = SYS_REAL(getpid);
  if (to_thread)
    SYS_REAL(rt_tgsigqueueinfo, pid, SYS_REAL(gettid), SIGBUS, info);
  else if (SYS_REAL(rt_sigqueueinfo, pid, SIGBUS, info) != 0)
    SYS_REAL(kill, pid, SIGBUS);
}

/* A signal that the program believes to be blocked becomes pending, and the thread really blocks it
 * from now on. */
static void leave_pending(siginfo_t *info, uint64_t *interrupted_mask) {
  sys_change_signals(SIG_BLOCK, signal_bit(SIGBUS));
  *interrupted_mask |= signal_bit(SIGBUS);
  send_again(info, info->si_code == SI_TKILL);
}

/* A filter may forbid changing the action. But a fault comes again once the handler returns, and
 * the kernel ends a process that has it blocked. */
static void take_default_action(siginfo_t *info, bool is_fault, uint64_t *interrupted_mask) {
  const struct kernel_sigaction fatal = {.handler = (uintptr_t)SIG_DFL};
  if (set_action(SIGBUS, &fatal))
    send_again(info, true);
  else if (is_fault)
    *interrupted_mask |= signal_bit(SIGBUS);
  else
    __builtin_trap();
}

static void install(const struct kernel_sigaction *programs);

static void handle_sigbus(int signal, siginfo_t *info, void *context) {
  bool is_fault = info->si_code > 0 && info->si_code != BUS_MCEERR_AO;
  if (is_fault && recover(info->si_addr))
    return;
  uint64_t *interrupted_mask = (uint64_t *)&((ucontext_t *)context)->uc_sigmask;
  bool is_blocked = lacks_hidden_sigbus(*interrupted_mask);
  struct kernel_sigaction action = this_process->sigbus.program_action;
  bool is_ignored = action.handler == (uintptr_t)SIG_IGN;
  if (!is_fault && is_blocked) {
    leave_pending(info, interrupted_mask);
  } else if (action.handler == (uintptr_t)SIG_DFL || (is_fault && (is_blocked || is_ignored))) {
    take_default_action(info, is_fault, interrupted_mask);
  } else if (!is_ignored) {
    signal_handler *handler = (signal_handler *)action.handler;
    if (action.flags & SA_RESETHAND) {
      action.handler = (uintptr_t)SIG_DFL;
      install(&action);
    }
    recover_from_cuts();
    handler(signal, info, context);
  }
}

/* The kernel applies the program's mask and flags, such as SA_ONSTACK, to the runtime's handler. */
static void install(const struct kernel_sigaction *programs) {
  struct sigbus_state *state = &this_process->sigbus;
  struct kernel_sigaction ours = *programs;
  ours.handler = (uintptr_t)handle_sigbus;
  ours.flags = (ours.flags | SA_SIGINFO) & ~(unsigned long)SA_RESETHAND;
  if (programs->handler == (uintptr_t)SIG_IGN)
    ours.flags |= SA_RESTART;
  arch_set_restorer(&ours);
  state->program_action = *programs;
  state->handler = ours.handler;
  set_action(SIGBUS, &ours);
}

void sigbus_reveal_action(void) {
  const struct sigbus_state *state = &this_process->sigbus;
  struct kernel_sigaction action;
  if (get_action(SIGBUS, &action) && state->handler && action.handler == state->handler)
    set_action(SIGBUS, &state->program_action);
}

/* A child of vfork must not change its parent's record, so it keeps the program's action. */
void sigbus_conceal_action(void) {
  const struct sigbus_state *state = &this_process->sigbus;
  struct kernel_sigaction action;
  if (get_action(SIGBUS, &action) && !(state->handler && action.handler == state->handler) &&
      !process_is_borrowed())
    install(&action);
}

void sigbus_allow_actions(void) {
  struct minimal_mode *mode = &this_process->sys.minimal;
  if (mode->is_on && !mode->may_set_actions && !process_is_borrowed() &&
      !atomic_exchange(&mode->may_set_actions, true))
    sigbus_conceal_action();
}

void sigbus_allow_masks(void) {
  struct minimal_mode *mode = &this_process->sys.minimal;
  if (mode->is_on)
    mode->may_set_masks = true;
}

bool sigbus_is_handled_here(void) {
  return this_process->sigbus.handler == (uintptr_t)handle_sigbus;
}
