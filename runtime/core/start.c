#include "core/start.h"

#include "core/fork.h"
#include "core/interpose.h"
#include "core/runtime_copies.h"
#include "core/sigbus.h"
#include "os/symbols.h"
#include "os/tls_pool.h"

#include <pthread.h>

static struct runtime_copy this_copy = {.handle_sigbus = sigbus_conceal_action};
static bool can_be_unloaded;

static void start_once(void) {
  const struct runtime_copy *other = copies_find();
  this_copy.process = other ? other->process : process_create();
  process_use(this_copy.process);
  struct loaded_object object;
  can_be_unloaded = !runtime_is_shared && object_find(&this_copy, &object) && object.path[0];
  if (interpose_is_in_force())
    this_process->is_interposed = true;
  if (!other)
    sigbus_conceal_action();
  copies_publish(&this_copy);
}

void runtime_start(void) {
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  if (this_process)
    return;
  sys_choose_mode();
  uint64_t signals = sys_block_signals();
  bool is_first = !atomic_flag_test_and_set(&claimed);
  if (is_first)
    start_once();
  while (!__atomic_load_n(&this_process, __ATOMIC_ACQUIRE))
    SYS(sched_yield);
  sys_restore_signals(signals);
  if (is_first && pthread_atfork(NULL, NULL, fork_handle_child) != 0)
    print_warning((const char *[]){"out of memory; forked children may lose counts", NULL});
}

bool runtime_can_be_unloaded(void) {
  return can_be_unloaded;
}

void runtime_resume(struct process *left_behind) {
  struct process *own = this_process;
  sigbus_reveal_action();
  this_copy.process = left_behind;
  process_use(left_behind);
  sigbus_conceal_action();
  sys_unmap(own->sys.minimal.file_lock, PAGE);
  sys_unmap(own, sizeof *own);
}

/* A library that links libinstr.a takes its copy's SIGBUS handler with it when it is closed. */
__attribute__((destructor)) static void hand_over(void) {
  if (!can_be_unloaded)
    return;
  copies_publish(NULL);
  if (!sigbus_is_handled_here())
    return;
  sigbus_reveal_action();
  this_process->sigbus.handler = 0;
  const struct runtime_copy *other = copies_find();
  if (other)
    other->handle_sigbus();
}
