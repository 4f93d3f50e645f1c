#include "inspect/dump_heap.h"

#include "analysis/heap_tree.h"
#include "inspect/wording.h"

#include <inttypes.h>

/* Without --all, a node needs this percentage of the heap's bytes, blocks or peak, and a class this
 * percentage of its node's blocks. */
enum { LEAST_PERCENT = 2 };

typedef struct {
  const fb_heap *heap;
  bool all;
  int indent;
} heap_printer;

static bool is_worth_showing(const heap_printer *out, const heap_node *node) {
  return out->all || percent(node->sums.bytes, out->heap->bytes) >= LEAST_PERCENT ||
         percent(node->sums.blocks, out->heap->allocations) >= LEAST_PERCENT ||
         (node->context_count == 1 && percent(node->sums.peak, out->heap->peak) >= LEAST_PERCENT);
}

static void print_frames(const heap_printer *out, const fb_heap_context *sums, bool is_first) {
  for (size_t i = 0; i < sums->frame_count; i++) {
    const fb_heap_frame *frame = &sums->frames[i];
    printf("%*s", out->indent, "");
    if (is_first && !i)
      print_name(*sums->allocator ? sums->allocator : "(indirect)", false);
    fputs(is_first && !i ? " in " : "from ", stdout);
    print_name(frame->function, false);
    fputs("  ", stdout);
    print_text(stdout, frame->position.file);
    printf(":%" PRIu32 ":%" PRIu32 "\n", frame->position.line, frame->position.column);
  }
}

/* Starts the next item of a line if `blocks` are enough to be shown, and returns whether they are.
 */
static bool start_item(const heap_printer *out, const fb_heap_context *sums, uint64_t blocks) {
  double share = percent(blocks, sums->blocks);
  if (!blocks || (!out->all && share < LEAST_PERCENT))
    return false;
  printf("  %.0f%% ", share);
  return true;
}

static void print_classes(const heap_printer *out, const fb_heap_context *sums,
                          const fb_heap_class *classes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!start_item(out, sums, classes[i].blocks))
      continue;
    printf("%" PRIu64, classes[i].least);
    if (classes[i].most > classes[i].least)
      printf("-%" PRIu64, classes[i].most);
  }
}

static void print_histograms(const heap_printer *out, const fb_heap_context *sums) {
  printf("%*s  sizes    ", out->indent, "");
  print_classes(out, sums, sums->sizes, sums->size_count);
  printf("\n%*s  lifetimes", out->indent, "");
  print_classes(out, sums, sums->lifetimes, sums->lifetime_count);
  if (start_item(out, sums, sums->handed_on))
    fputs("freed by another thread", stdout);
  if (start_item(out, sums, sums->unfollowed))
    fputs("unknown", stdout);
  if (start_item(out, sums, sums->unfreed))
    fputs("not freed", stdout);
  putchar('\n');
}

static void print_children(heap_printer out, const heap_node *parent) {
  bool are_first = !out.indent;
  out.indent += 2;
  for (const heap_node *node = parent->children; node != parent->children + parent->child_count;
       node++) {
    const fb_heap_context *sums = &node->sums;
    if (!is_worth_showing(&out, node))
      continue;
    print_frames(&out, sums, are_first);
    printf("%*s  %" PRIu64 " bytes (%.1f%%), %" PRIu64 " block%s (%.1f%%), peak %s%" PRIu64,
           out.indent, "", sums->bytes, percent(sums->bytes, out.heap->bytes), sums->blocks,
           plural(sums->blocks), percent(sums->blocks, out.heap->allocations),
           node->context_count > 1 ? "at most " : "", sums->peak);
    if (sums->resized)
      printf(", %.0f%% resized", percent(sums->resized, sums->blocks));
    putchar('\n');
    print_histograms(&out, sums);
    print_children(out, node);
  }
}

void dump_heap(const fb_heap *heap, bool all) {
  if (!heap->context_count)
    return;
  printf("\nHeap: %" PRIu64 " allocation%s, %" PRIu64 " bytes, peak %" PRIu64 "\n",
         heap->allocations, plural(heap->allocations), heap->bytes, heap->peak);
  if (heap->is_estimated)
    printf("The number of allocations is exact. The rest is estimated from %" PRIu64 " samples.\n",
           heap->samples);
  else
    puts("All figures are exact, except that sizes and peaks from 65536 up are rounded down.");
  puts("A lifetime is the number of allocations that a block's thread made while it lived.\n");
  heap_node root = build_heap_tree(heap);
  print_children((heap_printer){heap, all, 0}, &root);
  free_heap_tree(&root);
}
