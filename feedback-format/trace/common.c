#include "trace/common.h"

#include "support/checksum.h"
#include "support/count.h"

#include <stdlib.h>

/* ---- Sites ---- */

fb_problem fb_check_site_table(const struct instr_site_table *table, size_t size) {
  if (size < sizeof *table || instr_site_table_size(table) > size || !table->text_size ||
      instr_site_text(table)[table->text_size - 1])
    return "a table of sites does not fit its place";
  for (uint32_t i = 0; i < table->frame_count; i++) {
    const struct instr_site_frame *frame = &instr_frames(table)[i];
    if (frame->name >= table->text_size || frame->file >= table->text_size || frame->caller > i)
      return "a source position is not valid";
  }
  for (uint32_t i = 0; i < table->site_count; i++) {
    const struct instr_site *site = &instr_sites(table)[i];
    if (site->kind > INSTR_SITE_SUSPEND || site->frame >= table->frame_count ||
        site->base > table->site_count)
      return "a site is not valid";
  }
  return NULL;
}

static int by_first_number(const void *left, const void *right) {
  return fb_compare_numbers(*(const uint32_t *)left, *(const uint32_t *)right);
}

void fb_sort_ranges(fb_buffer *items, size_t item_size) {
  if (items->size)
    qsort(items->bytes, items->size / item_size, item_size, by_first_number);
}

const void *fb_find_range(const fb_buffer *items, size_t item_size, uint32_t number) {
  size_t low = 0;
  size_t high = items->size / item_size;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (by_first_number(items->bytes + middle * item_size, &number) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? items->bytes + (low - 1) * item_size : NULL;
}

/* ---- Call paths ---- */

static bool is_same_frame(const void *left_item, const void *right_item) {
  const fb_call_frame *left = left_item;
  const fb_call_frame *right = right_item;
  return left->function == right->function && left->file == right->file &&
         left->line == right->line && left->caller == right->caller &&
         left->field == right->field && left->column == right->column &&
         left->occurrence == right->occurrence;
}

static fb_call_frame *intern_frame(fb_path_pool *pool, fb_call_frame frame) {
  if (!frame.function || !frame.file || !frame.field)
    return NULL;
  uint64_t words[] = {(uintptr_t)frame.function, (uintptr_t)frame.file,  frame.line,
                      (uintptr_t)frame.caller,   (uintptr_t)frame.field, frame.column,
                      frame.occurrence};
  uint64_t hash = fb_hash(words, sizeof words);
  fb_call_frame *known = fb_set_find(&pool->frames, hash, is_same_frame, &frame);
  if (known)
    return known;
  known = fb_arena_array(&pool->strings.arena, 1, sizeof *known);
  if (!known || !fb_set_add(&pool->frames, hash, known))
    return NULL;
  *known = frame;
  return known;
}

/* An inline stack is cut to this depth. The frames nearest to the compiled function are left out
 * first. */
enum { DEEPEST_INLINING = 256 };

const fb_call_frame *fb_intern_path(fb_path_pool *pool, const struct instr_site_table *table,
                                    uint32_t frame, const fb_call_frame *caller) {
  const struct instr_site_frame *stack[DEEPEST_INLINING];
  size_t depth = 0;
  for (uint32_t next = frame + 1; next && depth < DEEPEST_INLINING; next = stack[depth++]->caller)
    stack[depth] = &instr_frames(table)[next - 1];
  const char *text = instr_site_text(table);
  while (depth--) {
    const struct instr_site_frame *source = stack[depth];
    fb_call_frame *known = intern_frame(
        pool, (fb_call_frame){.function = fb_intern(&pool->strings, text + source->name),
                              .file = fb_intern(&pool->strings, text + source->file),
                              .line = source->line & ~INSTR_WRAPPED_CALL,
                              .caller = caller,
                              .field = fb_no_text});
    if (known && source->line & INSTR_WRAPPED_CALL)
      known->is_wrapper = true;
    caller = known;
    if (!caller)
      return NULL;
  }
  return caller;
}

const fb_call_frame *fb_intern_access(fb_path_pool *pool, const struct instr_site_table *table,
                                      const struct instr_site *site, const fb_call_frame *path) {
  fb_call_frame frame = *path;
  if (site->offset > 0 && (uint32_t)site->offset < table->frame_count) {
    const struct instr_site_frame *details = &instr_frames(table)[site->offset];
    frame.field = fb_intern(&pool->strings, instr_site_text(table) + details->name);
    frame.column = details->line % (1U << INSTR_COLUMN_BITS);
    frame.occurrence = details->line >> INSTR_COLUMN_BITS;
  }
  frame.size = site->size;
  fb_call_frame *known = intern_frame(pool, frame);
  if (known && known->size < site->size)
    known->size = site->size;
  return known;
}

void fb_path_pool_free(fb_path_pool *pool) {
  fb_set_free(&pool->frames);
  fb_string_pool_free(&pool->strings);
}
