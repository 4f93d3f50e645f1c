#include "model/heap.h"

#include "support/count.h"

#include <stdlib.h>

/* Each class of sizes starts at twice the one before, and each class of lifetimes at 16 times. */
enum { SIZE_FACTOR = 2, LIFETIME_FACTOR = 16 };

static uint64_t sum_of(const fb_record *figures, unsigned figure) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < figures->entry_count; i++)
    if (instr_figure_of((uint64_t)figures->entries[i].value) == figure)
      sum = fb_add_counts(sum, figures->entries[i].count);
  return sum;
}

static uint64_t highest_amount(const fb_record *figures, unsigned figure) {
  uint64_t highest = 0;
  for (uint32_t i = 0; i < figures->entry_count; i++) {
    uint64_t key = (uint64_t)figures->entries[i].value;
    if (instr_figure_of(key) == figure && instr_amount_of(key) > highest)
      highest = instr_amount_of(key);
  }
  return highest;
}

static int by_least(const void *left, const void *right) {
  return fb_compare_numbers(((const fb_heap_class *)left)->least,
                            ((const fb_heap_class *)right)->least);
}

static const fb_heap_class *histogram_of(fb_arena *arena, const fb_record *figures, unsigned figure,
                                         uint64_t factor, size_t *count) {
  fb_heap_class *classes = fb_arena_array(arena, figures->entry_count, sizeof *classes);
  for (uint32_t i = 0; classes && i < figures->entry_count; i++) {
    uint64_t key = (uint64_t)figures->entries[i].value;
    uint64_t least = instr_amount_of(key);
    if (instr_figure_of(key) == figure)
      classes[(*count)++] = (fb_heap_class){least, least ? fb_scale_count(least, factor) - 1 : 0,
                                            figures->entries[i].count};
  }
  if (classes)
    qsort(classes, *count, sizeof *classes, by_least);
  return classes;
}

static bool view_context(fb_arena *arena, const fb_table *calls, const fb_record *figures,
                         fb_heap_context *context) {
  fb_heap_frame *frames = fb_arena_array(arena, calls->record_count, sizeof *frames);
  for (uint32_t i = 0; frames && i < calls->record_count; i++)
    frames[i] = (fb_heap_frame){calls->records[i].name, calls->records[i].position};
  *context = (fb_heap_context){.allocator = figures->name,
                               .frames = frames,
                               .frame_count = calls->record_count,
                               .blocks = sum_of(figures, INSTR_FIGURE_SIZE),
                               .bytes = sum_of(figures, INSTR_FIGURE_BYTES),
                               .peak = highest_amount(figures, INSTR_FIGURE_PEAK),
                               .resized = sum_of(figures, INSTR_FIGURE_RESIZED),
                               .handed_on = sum_of(figures, INSTR_FIGURE_HANDED_ON),
                               .unfollowed = sum_of(figures, INSTR_FIGURE_UNFOLLOWED)};
  uint64_t ended = fb_add_counts(sum_of(figures, INSTR_FIGURE_LIFETIME),
                                 fb_add_counts(context->handed_on, context->unfollowed));
  context->unfreed = context->blocks > ended ? context->blocks - ended : 0;
  context->sizes =
      histogram_of(arena, figures, INSTR_FIGURE_SIZE, SIZE_FACTOR, &context->size_count);
  context->lifetimes = histogram_of(arena, figures, INSTR_FIGURE_LIFETIME, LIFETIME_FACTOR,
                                    &context->lifetime_count);
  return frames && context->sizes && context->lifetimes;
}

static int most_bytes_first(const void *left_item, const void *right_item) {
  const fb_heap_context *left = left_item;
  const fb_heap_context *right = right_item;
  int order = fb_compare_numbers(right->bytes, left->bytes);
  for (size_t i = 0; !order && i < left->frame_count && i < right->frame_count; i++)
    order = fb_compare_positions(&left->frames[i].position, &right->frames[i].position);
  return order ? order : fb_compare_numbers(left->frame_count, right->frame_count);
}

bool fb_view_heap(fb_arena *arena, const fb_function *const *parts, size_t count, fb_heap *heap) {
  fb_heap_context *contexts = fb_arena_array(arena, count, sizeof *contexts);
  if (!contexts)
    return false;
  fb_heap view = {.contexts = contexts};
  uint64_t blocks = 0;
  for (size_t i = 0; i < count; i++) {
    const fb_table *figures = fb_function_find_table(parts[i], (fb_kind)FB_HEAP_FIGURES);
    if (!(parts[i]->identity.flags & FB_FUNCTION_HEAP) || !figures->record_count)
      continue;
    if (!parts[i]->identity.checksum) {
      view.allocations = sum_of(figures->records, FB_FIGURE_ALLOCATIONS);
      view.samples = sum_of(figures->records, FB_FIGURE_SAMPLES);
      view.peak = highest_amount(figures->records, INSTR_FIGURE_TOTAL_PEAK);
      continue;
    }
    fb_heap_context *context = &contexts[view.context_count++];
    if (!view_context(arena, fb_function_find_table(parts[i], (fb_kind)FB_HEAP_FRAMES),
                      figures->records, context))
      return false;
    blocks = fb_add_counts(blocks, context->blocks);
    view.bytes = fb_add_counts(view.bytes, context->bytes);
  }
  view.is_estimated = view.samples != view.allocations || blocks != view.allocations;
  qsort(contexts, view.context_count, sizeof *contexts, most_bytes_first);
  *heap = view;
  return true;
}
