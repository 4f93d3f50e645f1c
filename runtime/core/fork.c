#include "core/fork.h"

#include "core/lanes.h"
#include "core/tls_slot.h"
#include "os/symbols.h"
#include "storage/shard_arithmetic.h"

#include <sched.h>
#include <stdarg.h>

void change_target_salts(void) {
  /* The top bit keeps a key from being 0. */
  for (struct image *image = this_process->images; image; image = image->next)
    if (!image->retired)
      image->anchor->target_salt = process_random() | UINT64_C(1) << 63;
}

static void leave_parent(void) {
  process_settle();
  change_target_salts();
  for (struct image *image = this_process->images; image; image = image->next) {
    if (!image->retired)
      shard_move_counts(&image->store.head, NULL, image->section);
    if (!shards_leave_parent(&image->store,
                             tls_slot_is_borrowed(&image->slot) || image_is_loaded(image)))
      continue;
    intptr_t bias = image_bias(image, shards_find_own(&image->store));
    struct loaded_object maker;
    if (!image_is_arena(image))
      tls_slot_store(&image->slot, bias);
    /* The copy of the runtime that made an arena may have been unloaded. */
    else if (object_find(pointer_to((uintptr_t)image->anchor->thread_bias), &maker))
      *image->anchor->thread_bias() = bias;
  }
  lanes_leave_parent();
}

uint64_t runtime_lock(void) {
  uint64_t signals = process_lock();
  if (process_has_forked())
    leave_parent();
  return signals;
}

void fork_notice(void) {
  if (this_process && process_has_forked())
    process_unlock(runtime_lock());
}

void fork_handle_child(void) {
  /* An earlier fork handler may have run instrumented code, and so have settled the child. */
  if (!this_process->page_is_wiped && (process_has_forked() || SYS(getpid) < 0))
    process_break_lock();
  fork_notice();
}

EXPORT void __instr_resync(void) {
  if (!this_process)
    return;
  fork_notice();
  uint64_t signals = process_lock_quietly();
  change_target_salts();
  process_unlock(signals);
}

/* ---- clone ---- */

struct child_start {
  int (*body)(void *);
  void *argument;
};

static int start_child(void *context) {
  const struct child_start *start = context;
  fork_notice();
  return start->body(start->argument);
}

/* Such a child has its parent's thread-local variables, and with them its parent's biases. */
static void note_shared_thread_pointer(void) {
  uint64_t signals = runtime_lock();
  for (struct image *image = this_process->images; image; image = image->next)
    tally_note_sharing(&image->store.tally);
  process_unlock(signals);
}

int fork_clone(clone_function *next, int (*body)(void *), void *stack, int flags, void *argument,
               void *parent_id, void *tls, void *child_id) {
  if (this_process && (flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) == CLONE_VM)
    note_shared_thread_pointer();
  if (!body || flags & (CLONE_VM | CLONE_SETTLS))
    return next(body, stack, flags, argument, parent_id, tls, child_id);
  /* The child reads this from its copy of the parent's stack. */
  struct child_start start = {body, argument};
  return next(start_child, stack, flags, &start, parent_id, tls, child_id);
}

EXPORT int __instr_clone(int (*body)(void *), void *stack, int flags, void *argument, ...) {
  va_list rest;
  va_start(rest, argument);
  /* An argument is present if a flag needs it or a later one. */
  bool has_child_id = flags & (CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID);
  bool has_tls = has_child_id || flags & CLONE_SETTLS;
  bool has_parent_id = has_tls || flags & (CLONE_PARENT_SETTID | CLONE_PIDFD);
  void *parent_id = has_parent_id ? va_arg(rest, void *) : NULL;
  void *tls = has_tls ? va_arg(rest, void *) : NULL;
  void *child_id = has_child_id ? va_arg(rest, void *) : NULL;
  va_end(rest);
  return fork_clone(clone, body, stack, flags, argument, parent_id, tls, child_id);
}
