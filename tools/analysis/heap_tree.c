#include "analysis/heap_tree.h"

#include "analysis/places.h"
#include "model/table_layout.h"
#include "support/count.h"
#include "support/dynamic_array.h"

#include <string.h>

static bool is_library_frame(const fb_heap_frame *frame) {
  return is_library_header(frame->position.file);
}

static fb_heap_context without_library_frames(fb_heap_context context) {
  fb_heap_frame *frames = allocate(context.frame_count, sizeof *frames);
  size_t count = 0;
  for (size_t i = 0; i < context.frame_count; i++) {
    if (count && is_library_frame(&frames[count - 1]) && is_library_frame(&context.frames[i]))
      count--;
    frames[count++] = context.frames[i];
  }
  context.frames = frames;
  context.frame_count = count;
  return context;
}

/* A context that has no frame at this depth comes first. */
static int compare_at(const fb_heap_context *left, const fb_heap_context *right, size_t depth) {
  if (depth >= left->frame_count || depth >= right->frame_count)
    return fb_compare_numbers(depth < left->frame_count, depth < right->frame_count);
  int order = fb_compare_positions(&left->frames[depth].position, &right->frames[depth].position);
  return order ? order : strcmp(left->frames[depth].function, right->frames[depth].function);
}

static int by_frames(const void *left_item, const void *right_item) {
  const fb_heap_context *left = left_item;
  const fb_heap_context *right = right_item;
  int order = 0;
  for (size_t depth = 0; !order && depth <= left->frame_count; depth++)
    order = compare_at(left, right, depth);
  return order;
}

static int most_bytes_first(const void *left_item, const void *right_item) {
  const fb_heap_context *left = &((const heap_node *)left_item)->sums;
  const fb_heap_context *right = &((const heap_node *)right_item)->sums;
  int order = fb_compare_numbers(right->bytes, left->bytes);
  return order ? order : by_frames(left, right);
}

/* Replaces a histogram by its sum with another. Both are in rising order. */
static void add_histogram(const fb_heap_class **sum, size_t *sum_count, const fb_heap_class *more,
                          size_t more_count) {
  const fb_heap_class *old = *sum;
  fb_heap_class *classes = allocate(*sum_count + more_count, sizeof *classes);
  size_t count = 0;
  for (size_t i = 0, j = 0; i < *sum_count || j < more_count;) {
    bool takes_old = j == more_count || (i < *sum_count && old[i].least < more[j].least);
    fb_heap_class next = takes_old ? old[i++] : more[j++];
    if (count && classes[count - 1].least == next.least)
      classes[count - 1].blocks = fb_add_counts(classes[count - 1].blocks, next.blocks);
    else
      classes[count++] = next;
  }
  free((void *)old);
  *sum = classes;
  *sum_count = count;
}

static void add_context(fb_heap_context *sums, const fb_heap_context *context) {
  sums->blocks = fb_add_counts(sums->blocks, context->blocks);
  sums->bytes = fb_add_counts(sums->bytes, context->bytes);
  sums->peak = fb_add_counts(sums->peak, context->peak);
  sums->resized = fb_add_counts(sums->resized, context->resized);
  sums->handed_on = fb_add_counts(sums->handed_on, context->handed_on);
  sums->unfollowed = fb_add_counts(sums->unfollowed, context->unfollowed);
  sums->unfreed = fb_add_counts(sums->unfreed, context->unfreed);
  add_histogram(&sums->sizes, &sums->size_count, context->sizes, context->size_count);
  add_histogram(&sums->lifetimes, &sums->lifetime_count, context->lifetimes,
                context->lifetime_count);
}

/* `contexts` are sorted, and agree in their frames up to `end`. The node shows those from `start`.
 */
static heap_node build_node(const fb_heap *heap, const fb_heap_context *contexts, size_t count,
                            size_t start, size_t end) {
  heap_node node = {.sums = {.allocator = end && !start ? contexts->allocator : ""},
                    .context_count = count};
  for (size_t i = 0; i < count; i++)
    add_context(&node.sums, &contexts[i]);
  if (count > 1 && node.sums.peak > heap->peak)
    node.sums.peak = heap->peak;
  fb_heap_frame *frames = allocate(end - start, sizeof *frames);
  for (size_t i = start; i < end; i++)
    frames[node.sums.frame_count++] = contexts->frames[i];
  node.sums.frames = frames;

  for (size_t first = 0, last = 0; first < count; first = ++last) {
    while (last + 1 < count && !compare_at(&contexts[first], &contexts[last + 1], end))
      last++;
    size_t shared = end;
    while (shared < contexts[first].frame_count &&
           !compare_at(&contexts[first], &contexts[last], shared))
      shared++;
    if (shared > end)
      APPENDED(node.children, node.child_count) =
          build_node(heap, &contexts[first], last + 1 - first, end, shared);
  }
  sort_items(node.children, node.child_count, sizeof *node.children, most_bytes_first);
  return node;
}

heap_node build_heap_tree(const fb_heap *heap) {
  fb_heap_context *contexts = allocate(heap->context_count, sizeof *contexts);
  for (size_t i = 0; i < heap->context_count; i++)
    contexts[i] = without_library_frames(heap->contexts[i]);
  sort_items(contexts, heap->context_count, sizeof *contexts, by_frames);
  heap_node root = build_node(heap, contexts, heap->context_count, 0, 0);
  for (size_t i = 0; i < heap->context_count; i++)
    free((void *)contexts[i].frames);
  free(contexts);
  return root;
}

void free_heap_tree(heap_node *node) {
  for (size_t i = 0; i < node->child_count; i++)
    free_heap_tree(&node->children[i]);
  free(node->children);
  free((void *)node->sums.frames);
  free((void *)node->sums.sizes);
  free((void *)node->sums.lifetimes);
}
