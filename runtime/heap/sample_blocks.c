/* Samples allocations, and follows each sampled block until it is freed. Nothing here takes a lock,
 * makes a system call or changes errno. */
#include "core/tls_slot.h"
#include "heap/call_stack.h"
#include "heap/figures.h"
#include "heap/live_blocks.h"
#include "os/strings.h"

/* A shard's first allocations are all sampled. After those, the period between samples grows with
 * their number, so n allocations take about the square root of 2n more. */
enum { FIRST_SAMPLES = 1024, LONGEST_PERIOD = 1 << 20 };

static uint32_t period_after(uint64_t samples) {
  uint64_t steps = samples < FIRST_SAMPLES ? 0 : samples - FIRST_SAMPLES;
  return steps < LONGEST_PERIOD ? 1 + (uint32_t)steps : LONGEST_PERIOD;
}

/* Sets the countdown, and returns the number of blocks that this one stands for. The gaps vary
 * about the period, so that they do not keep step with a pattern in the program. */
static uint32_t take_block(struct instr_heap *heap, uintptr_t size, bool has_failed) {
  intptr_t *countdown = (intptr_t *)&heap->countdown;
  uintptr_t cost = 1 + (size >> INSTR_COST_SHIFT);
  uint32_t period = period_after(heap->samples);
  count_add(has_failed ? &heap->allocations : &heap->samples, has_failed ? UINT64_MAX : 1);
  /* A large block is sampled whatever the countdown, so it leaves that as it was. */
  if (has_failed || cost >= period) {
    intptr_t before = *countdown + (intptr_t)cost;
    *countdown = before > 0 ? before : 0;
    return !has_failed;
  }
  uint64_t random = hash_mix(heap->samples, 0);
  uint32_t spread = period / 8 + 1;
  uint32_t gap = period - spread + (uint32_t)random % (2 * spread + 1);
  *countdown = (intptr_t)(gap - 1 - ~(uintptr_t)*countdown % gap);
  return (period + (uint32_t)(random >> 32) % (uint32_t)cost) / (uint32_t)cost;
}

/* A context ends where a site repeats, so that recursion does not make one for each depth. */
static uint32_t find_context(struct instr_heap *heap, const struct image *image, uint32_t site,
                             struct call_frame *frame) {
  uint32_t sites[INSTR_CONTEXT_DEPTH];
  uint32_t context = 0;
  bool has_callers = leave_frame(image, frame);
  for (unsigned depth = 0; site && depth < INSTR_CONTEXT_DEPTH; depth++) {
    for (unsigned i = 0; i < depth; i++)
      if (sites[i] == site && site != INSTR_UNKNOWN_SITE)
        return context;
    if (!extend_context(heap, &context, depth, site))
      break;
    sites[depth] = site;
    site = has_callers ? leave_frame(image, frame) : 0;
  }
  return context;
}

/* Returns the least of an amount's class: the amount rounded down to a power of 2^bits. */
static uint64_t class_of(uint64_t amount, unsigned bits) {
  return amount ? UINT64_C(1) << (63 - (unsigned)__builtin_clzll(amount)) / bits * bits : 0;
}

/* Adds the block to the live bytes of its context, and to those of its image. Without `heap`, it
 * has ended and is taken off. The blocks that it stands for need not be live together with it, so
 * it raises a peak by its own size alone. */
static void change_live_bytes(const struct live_block *block, struct instr_heap *heap) {
  uintptr_t bytes = block->size * block->weight;
  for (enum instr_figure figure = INSTR_FIGURE_PEAK; figure <= INSTR_FIGURE_TOTAL_PEAK; figure++) {
    uint32_t context = figure == INSTR_FIGURE_PEAK ? block->context : 0;
    struct live_bytes *live = live_bytes_of(block->period ^ instr_figure_key(context, figure, 0));
    if (!live)
      continue;
    uintptr_t now = atomic_fetch_add(&live->now, heap ? bytes : -bytes) + block->size;
    for (uintptr_t peak = live->peak; heap && now > peak;) {
      if (atomic_compare_exchange_strong(&live->peak, &peak, now)) {
        raise_peak(heap, context, figure, peak, now);
        break;
      }
    }
  }
}

/* `how` is the figure that counts such an end, if the block's own thread does not just free it. */
static void end_block(const void *address, enum instr_figure how) {
  struct live_block block;
  if (!live_blocks_remove(address, &block))
    return;
  change_live_bytes(&block, NULL);
  /* Since a fork or a reset, the counts no longer include the block. */
  const struct image *image = block.image;
  if (image->retired || image->store.period != block.period)
    return;
  const intptr_t *bias = pointer_to(arch_thread_pointer() + (uintptr_t)tls_slot_offset(image));
  struct instr_heap *heap = pointer_to((uintptr_t)image->section + block.offset + (uintptr_t)*bias);
  if (!*bias)
    return;
  if (*bias == block.bias && image_shard(image, *bias)->tenancy != block.tenancy)
    how = INSTR_FIGURE_UNFOLLOWED;
  if (how != INSTR_FIGURE_LIFETIME)
    add_to_figure(heap, instr_figure_key(block.context, how, 0), block.weight);
  if (how == INSTR_FIGURE_UNFOLLOWED)
    return;
  add_to_figure(heap,
                *bias == block.bias ? instr_figure_key(block.context, INSTR_FIGURE_LIFETIME,
                                                       class_of(heap->allocations - block.birth, 4))
                                    : instr_figure_key(block.context, INSTR_FIGURE_HANDED_ON, 0),
                block.weight);
}

static void sample_block(struct instr_heap *heap, const void *address, uintptr_t size,
                         uint32_t weight, uint32_t site, const struct instr_image *anchor,
                         struct call_frame frame) {
  struct image *image = image_of(anchor);
  if (!weight || !image || !*anchor->thread_bias())
    return;
  /* Uninstrumented code has freed a block that had this address. */
  end_block(address, INSTR_FIGURE_UNFOLLOWED);
  intptr_t bias = *anchor->thread_bias();
  unsigned dropped = instr_amount_shift(size);
  struct live_block block = {image,
                             image->store.period,
                             (uintptr_t)heap - (uintptr_t)bias - (uintptr_t)image->section,
                             bias,
                             heap->allocations,
                             image_shard(image, bias)->tenancy,
                             find_context(heap, image, site, &frame),
                             weight,
                             size >> dropped << dropped};
  add_to_figure(heap, instr_figure_key(block.context, INSTR_FIGURE_SIZE, class_of(size, 1)),
                weight);
  add_to_figure(heap, instr_figure_key(block.context, INSTR_FIGURE_BYTES, 0),
                (uint64_t)block.size * weight);
  if (live_blocks_add(address, &block))
    change_live_bytes(&block, heap);
  else
    add_to_figure(heap, instr_figure_key(block.context, INSTR_FIGURE_UNFOLLOWED, 0), weight);
}

EXPORT void __instr_sample_block(struct instr_heap *heap, void *block, uintptr_t size,
                                 uint32_t site, struct instr_image *image) {
  sample_block(heap, block, size, take_block(heap, size, !block), site, image, FRAME_OF_CALLER());
}

EXPORT void __instr_sample_string(struct instr_heap *heap, void *block, uintptr_t size,
                                  uint32_t site, struct instr_image *image) {
  sample_block(heap, block, block ? string_length(block) + 1 : 0, take_block(heap, size, !block),
               site, image, FRAME_OF_CALLER());
}

EXPORT void __instr_end_block(void *block, uintptr_t is_resized, struct instr_image *image) {
  (void)image;
  end_block(block, is_resized ? INSTR_FIGURE_RESIZED : INSTR_FIGURE_LIFETIME);
}
