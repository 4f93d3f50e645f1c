#include "blocks.h"

#include "image.h"
#include "text.h"
#include "words.h"

/* How many threads an attaching one asks after. Asking after all would take quadratic time. */
enum { SUSPECTS_PER_ATTACH = 16 };

/* ---- Backings ---- */

static void drop_backing(const struct image *image, struct backing *backing) {
  struct backing old = *backing;
  backing->extent = NULL;
  backing->baseline = NULL;
  sys_unmap(old.extent, head_block_size(&image->head));
  baseline_free(old.baseline);
}

static int map_file_block(struct image *image, struct tally *tally, struct backing *backing) {
  *backing = (struct backing){0};
  int error = tally_open(tally);
  if (!error)
    error = tally_claim(tally, image, &backing->offset);
  if (error)
    return error;
  void *mapping = NULL;
  error = sys_map_file(tally->fd, backing->offset, head_block_size(&image->head),
                       PROT_READ | PROT_WRITE, MAP_SHARED, &mapping);
  backing->extent = mapping;
  if (!error)
    error =
        baseline_take(backing_words(backing), head_block_words(&image->head), &backing->baseline);
  if (error) {
    drop_backing(image, backing);
    tally_release(tally, backing->offset);
    return error;
  }
  backing->epoch = tally->epoch;
  return 0;
}

/* Falls back on private memory. Returns false if there is none either. */
static bool map_block(struct image *image, struct backing *backing) {
  int error = map_file_block(image, &image->tally, backing);
  if (error) {
    *backing = (struct backing){.extent = sys_map_zeros(NULL, head_block_size(&image->head))};
  } else {
    /* The file may be a new one, if the last was deleted. */
    error = labels_save(image->labels, &image->tally);
  }
  if (error)
    process_warn(image->process, image->tally.folder, error);
  return backing->extent != NULL;
}

/* Puts `fresh` at the block's address, or drops it. */
static int replace_backing(const struct image *image, struct block *block, struct backing *fresh) {
  int error = sys_move(fresh->extent, block->backing.extent, head_block_size(&image->head));
  if (error) {
    drop_backing(image, fresh);
    return error;
  }
  struct baseline *old = block->backing.baseline;
  fresh->extent = block->backing.extent;
  block->backing = *fresh;
  baseline_free(old);
  return 0;
}

/* ---- Threads ---- */

/* libc reuses the stacks of ended threads, so this usually finds a block with no system call. It
 * also means that no two blocks have one thread pointer, which a forked child relies on. */
static struct block *find_by_pointer(const struct blocks *blocks, uintptr_t thread_pointer) {
  struct block *block = blocks->first;
  while (block && !(block->backing.extent && block->thread_pointer == thread_pointer))
    block = block->next;
  return block;
}

/* Asking the kernel needs no hook at a thread's end, after which it could still run destructors. */
static struct block *find_abandoned(struct blocks *blocks, const struct process *process) {
  struct block *start = blocks->suspect ? blocks->suspect : blocks->first;
  struct block *block = start;
  for (int asked = 0; block && asked < SUSPECTS_PER_ATTACH; asked++) {
    blocks->suspect = block->next ? block->next : blocks->first;
    if (!process_has_thread(process, block->thread_id))
      return block;
    block = blocks->suspect == start ? NULL : blocks->suspect;
  }
  return NULL;
}

static struct block *add_record(struct blocks *blocks) {
  struct block *block = blocks->spare ? blocks->spare : sys_map_zeros(NULL, PAGE);
  if (!block)
    return NULL;
  bool room_for_another = (uintptr_t)block % PAGE + 2 * sizeof *block < PAGE;
  blocks->spare = room_for_another ? block + 1 : NULL;
  block->next = blocks->first;
  atomic_signal_fence(memory_order_release);
  blocks->first = block;
  return block;
}

uint64_t *blocks_attach(struct image *image) {
  struct block *block = find_by_pointer(&image->blocks, sys_thread_pointer());
  if (!block)
    block = find_abandoned(&image->blocks, image->process);
  if (!block)
    block = add_record(&image->blocks);
  if (!block || (!block->backing.extent && !map_block(image, &block->backing)))
    return NULL;
  block->thread_pointer = sys_thread_pointer();
  block->thread_id = process_thread_id(image->process);
  return backing_words(&block->backing);
}

bool blocks_have_other_threads(const struct image *image) {
  for (const struct block *block = image->blocks.first; block; block = block->next)
    if (block->thread_pointer != sys_thread_pointer() &&
        process_has_thread(image->process, block->thread_id))
      return true;
  return false;
}

void blocks_forget_threads(struct blocks *blocks) {
  for (struct block *block = blocks->first; block; block = block->next)
    block->thread_id = 0;
}

void blocks_leave_parent(struct image *image, bool has_biases) {
  /* The thread that forked leads the child. If another is the first to notice, after a bare system
   * call, any block may be the leader's. */
  int leader = (int)image->process->self.pid;
  bool is_leader = process_thread_id(image->process) == leader;
  for (struct block *block = image->blocks.first; block; block = block->next) {
    bool in_use = has_biases && block->backing.extent &&
                  (!is_leader || block->thread_pointer == sys_thread_pointer());
    block->thread_id = in_use ? leader : 0;
    struct backing fresh;
    if (!in_use)
      drop_backing(image, &block->backing);
    else if (map_block(image, &fresh))
      replace_backing(image, block, &fresh);
  }
}

/* ---- Control ---- */

/* A thread's increment could undo a store of ours. So the thread counts in scrap memory while the
 * block is restored through another mapping. */
static int reset_backing(const struct image *image, const struct backing *backing) {
  size_t size = head_block_size(&image->head);
  if (!backing->epoch)
    return sys_map_zeros(backing->extent, size) ? 0 : -ENOMEM;
  struct backing alias = {.extent = sys_alias(backing->extent, size)};
  if (!alias.extent || !sys_map_zeros(backing->extent, size)) {
    sys_unmap(alias.extent, size);
    return -ENOMEM;
  }
  baseline_restore(backing->baseline, backing_words(&alias), head_block_words(&image->head));
  return sys_move(alias.extent, backing->extent, size);
}

int blocks_reset(struct image *image) {
  int error = 0;
  for (struct block *block = image->blocks.first; block && !error; block = block->next)
    if (block->backing.extent)
      error = reset_backing(image, &block->backing);
  return error;
}

/* Claims all the new blocks before any is used, so that a full disk changes nothing. */
static int map_replacements(struct image *image, struct tally *tally, struct backing *fresh) {
  int error = tally_open(tally);
  size_t count = 0;
  for (struct block *block = image->blocks.first; block && !error; block = block->next)
    if (block->backing.extent)
      error = map_file_block(image, tally, &fresh[count++]);
  if (!error)
    error = labels_save(image->labels, tally);
  for (size_t i = 0; i < count && error; i++) {
    if (fresh[i].extent)
      tally_release(tally, fresh[i].offset);
    drop_backing(image, &fresh[i]);
  }
  return error;
}

static int use_replacements(struct image *image, struct backing *fresh) {
  bool can_release = image->tally.epoch && tally_open(&image->tally) == 0;
  int first_error = 0;
  for (struct block *block = image->blocks.first; block; block = block->next) {
    struct backing old = block->backing;
    if (!old.extent)
      continue;
    /* Counts in private memory have no other place to stay. */
    if (!old.epoch)
      words_move(&image->head, backing_words(fresh), backing_words(&old));
    int error = replace_backing(image, block, fresh++);
    if (!error && can_release && old.epoch == image->tally.epoch)
      tally_release(&image->tally, old.offset);
    first_error = first_error ? first_error : error;
  }
  return first_error;
}

int blocks_move(struct image *image, const char *folder) {
  struct {
    struct tally tally;
    struct backing fresh[];
  } *move;
  size_t size = sizeof *move;
  for (const struct block *block = image->blocks.first; block; block = block->next)
    size += sizeof(struct backing);
  move = sys_map_zeros(NULL, size);
  if (!move)
    return -ENOMEM;
  tally_init(&move->tally, image->process, &image->head, image->stem);
  bytes_copy(move->tally.folder, folder, string_length(folder) + 1);
  int error = map_replacements(image, &move->tally, move->fresh);
  if (error) {
    tally_close(&move->tally);
  } else {
    error = use_replacements(image, move->fresh);
    tally_close(&image->tally);
    bytes_copy(&image->tally, &move->tally, sizeof image->tally);
  }
  sys_unmap(move, size);
  return error;
}
