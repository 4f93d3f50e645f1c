#include "report/heap.h"

#include "analysis/heap_json.h"
#include "analysis/heap_tree.h"
#include "support/memory.h"

static void write_heap_nodes(json_writer *json, const heap_node *parent) {
  write_open(json, "children", '[');
  for (size_t i = 0; i < parent->child_count; i++) {
    write_open(json, NULL, '{');
    write_heap_context(json, &parent->children[i].sums, true);
    write_unsigned(json, "contexts", parent->children[i].context_count);
    write_heap_nodes(json, &parent->children[i]);
    write_close(json, '}');
  }
  write_close(json, ']');
}

void write_report_heap(json_writer *json, const report_subject *subject) {
  const fb_heap *heap = NULL;
  /* The whole profile has been read by now, so only a lack of memory can fail this. */
  if (fb_profile_heap(subject->profile, &heap, NULL) != FB_OK)
    checked(NULL);
  if (!heap->context_count)
    return;
  heap_node root = build_heap_tree(heap);
  write_open(json, "heap", '{');
  write_heap_totals(json, heap);
  write_heap_nodes(json, &root);
  write_close(json, '}');
  free_heap_tree(&root);
}
