/* The heap's calling contexts as a tree. The root is the whole heap, its children are the calls
 * that allocate, and theirs are the callers. So what a wrapper allocates splits among its users. */
#ifndef INSTR_ANALYSIS_HEAP_TREE_H
#define INSTR_ANALYSIS_HEAP_TREE_H

#include <instr/feedback.h>

typedef struct heap_node {
  /* The sums over all contexts beneath. `frames` are the further calls that they all share, and
   * `allocator` is "" except in the root's children. Unless `context_count` is 1, `peak` is only
   * an upper bound. */
  fb_heap_context sums;
  size_t context_count;
  struct heap_node *children; /* By falling number of bytes. */
  size_t child_count;
} heap_node;

/* Of consecutive frames in the C++ library's headers, only the outermost is kept. */
heap_node build_heap_tree(const fb_heap *heap);
void free_heap_tree(heap_node *node);

#endif
