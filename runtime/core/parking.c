/* A thread parks its shard around a call that may block; see storage/idle_shards.h. Its bias is 0
 * meanwhile. So a signal handler, or code that an exception or a longjmp leads to, takes the thread
 * for a new one and calls __instr_attach, which ends the parking too. */
#include "core/image.h"
#include "os/signal_frames.h"
#include "storage/idle_shards.h"

EXPORT intptr_t __instr_park(struct instr_image *image) {
  const struct image *state = image_of(image);
  if (!state || !state->store.is_crowded || state->slot.is_shared || state->slot.kind == SLOT_NONE)
    return 0;
  volatile intptr_t *own = image->thread_bias();
  intptr_t bias = *own;
  /* A handler may have interrupted an update that has chosen its cell in a table of these pages. */
  if (!bias || state->store.is_confined || may_be_in_signal_handler())
    return 0;
  /* If a handler restores the bias at any point, the last step fails or is undone. */
  struct instr_extent *shard = image_shard(state, bias);
  __atomic_store_n(&shard->parking, ABOUT_TO_PARK, __ATOMIC_RELAXED);
  atomic_signal_fence(memory_order_seq_cst);
  *own = 0;
  parking_change(shard, ABOUT_TO_PARK, parking_token(arch_thread_pointer()));
  return bias;
}

EXPORT void __instr_unpark(struct instr_image *image, intptr_t bias) {
  if (!bias)
    return;
  volatile intptr_t *own = image->thread_bias();
  if (parking_change(image_shard(image_of(image), bias), parking_token(arch_thread_pointer()),
                     NOT_PARKED))
    *own = bias;
  else if (!*own)
    __instr_attach(image);
}
