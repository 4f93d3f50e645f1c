/* The lengths of forward edges compress badly, but they mostly nest as the source's statements do.
 * So a forward edge only opens a label, or names an open one by its depth in a stack, and a later
 * block says which label it closes. */
#include "merged/graph_codec.h"

#include "support/string_table.h"

#include <string.h>

/* Finding and closing a label takes time in proportion to this. */
enum { MOST_OPEN_LABELS = 4096 };

/* Which label a block closes. A depth follows the last of these. */
enum { CLOSES_NONE, CLOSES_TOP, CLOSES_DEEPER, CLOSINGS };

/* Above these, an even code has a label's depth, and an odd one a number of blocks to go back. */
enum { EDGE_OPENS, EDGE_AS_BEFORE, FIRST_STEP };

typedef struct {
  uint32_t count;
  uint32_t labels[MOST_OPEN_LABELS];
} label_stack;

static bool open_label(label_stack *stack, uint32_t label) {
  if (stack->count == MOST_OPEN_LABELS)
    return false;
  stack->labels[stack->count++] = label;
  return true;
}

static uint32_t close_label(label_stack *stack, uint32_t depth) {
  uint32_t *place = &stack->labels[--stack->count - depth];
  uint32_t label = *place;
  memmove(place, place + 1, depth * sizeof *place);
  return label;
}

/* Returns the stack's size if the label is not open. */
static uint32_t depth_of(const label_stack *stack, uint32_t label) {
  uint32_t depth = 0;
  while (depth < stack->count && stack->labels[stack->count - 1 - depth] != label)
    depth++;
  return depth;
}

/* ---- Writing, where a label is the number of its block ---- */

/* *before is the target of the last edge that did not open a label. */
static bool put_edge(fb_buffer *out, label_stack *stack, uint32_t from, uint32_t to,
                     uint32_t *before) {
  uint32_t depth = to > from ? depth_of(stack, to) : 0;
  if (to > from && depth == stack->count) {
    fb_put_number(out, EDGE_OPENS);
    return open_label(stack, to);
  }
  uint64_t step = to > from ? 2 * (uint64_t)depth : 2 * (uint64_t)(from - to) + 1;
  fb_put_number(out, to == *before ? EDGE_AS_BEFORE : FIRST_STEP + step);
  *before = to;
  return true;
}

/* The edges go backwards, so that a switch's first case ends up near the top of the stack. */
bool fb_put_graph(fb_buffer *out, const fb_table *blocks) {
  size_t start = out->size;
  label_stack stack;
  stack.count = 0;
  uint32_t before = 0;
  bool fits = true;
  fb_put_number(out, blocks->record_count);
  for (uint32_t i = 0; fits && i < blocks->record_count; i++) {
    const fb_record *block = &blocks->records[i];
    uint32_t depth = depth_of(&stack, i);
    unsigned closing = depth == stack.count ? CLOSES_NONE : CLOSES_TOP + (depth > 0);
    bool falls = block->entry_count && block->entries->value == i + 1;
    fb_put_number(out, (2 * (uint64_t)block->entry_count + falls) * CLOSINGS + closing);
    if (closing == CLOSES_DEEPER)
      fb_put_number(out, depth);
    if (closing != CLOSES_NONE)
      close_label(&stack, depth);
    for (uint32_t j = block->entry_count; fits && j-- > falls;)
      fits = put_edge(out, &stack, i, (uint32_t)block->entries[j].value, &before);
  }
  if (!fits)
    out->size = start;
  return fits;
}

/* ---- Reading, where labels are numbered as they are opened ---- */

typedef struct {
  fb_cursor *in;
  uint32_t label_count;
  fb_buffer blocks_of_labels; /* Of uint32_t. */
  int64_t before;
  label_stack stack;
} graph_reader;

/* Returns the target's number, or for a forward edge the complement of its label. */
static int64_t get_edge(graph_reader *reader, uint32_t from) {
  uint32_t code = fb_get_u32(reader->in);
  label_stack *stack = &reader->stack;
  if (code == EDGE_OPENS) {
    if (!open_label(stack, reader->label_count))
      fb_refuse(reader->in, "a graph has too many open labels");
    if (!fb_buffer_extend(&reader->blocks_of_labels, sizeof(uint32_t)))
      fb_refuse(reader->in, fb_no_memory);
    return ~(int64_t)reader->label_count++;
  }
  if (code == EDGE_AS_BEFORE)
    return reader->before;
  uint32_t step = (code - FIRST_STEP) / 2;
  if (code % 2 ? step > from : step >= stack->count)
    fb_refuse(reader->in, "an edge leads to a block that does not exist");
  else
    reader->before = code % 2 ? from - step : ~(int64_t)stack->labels[stack->count - 1 - step];
  return reader->before;
}

static void get_block(graph_reader *reader, uint32_t number, fb_record *block) {
  fb_cursor *in = reader->in;
  uint32_t code = fb_get_u32(in);
  uint32_t depth = code % CLOSINGS == CLOSES_DEEPER ? fb_get_u32(in) : 0;
  if (code % CLOSINGS != CLOSES_NONE && depth >= reader->stack.count)
    fb_refuse(in, "a block closes a label that is not open");
  uint32_t falls = code / CLOSINGS % 2;
  uint32_t edge_count = code / CLOSINGS / 2;
  fb_entry *edges = fb_expect_dense_items(in, edge_count, sizeof *edges, 2);
  if (!edges)
    return;
  if (code % CLOSINGS != CLOSES_NONE)
    ((uint32_t *)reader->blocks_of_labels.bytes)[close_label(&reader->stack, depth)] = number;
  for (uint32_t j = edge_count; j--;)
    edges[j] = (fb_entry){j < falls ? (int64_t)number + 1 : get_edge(reader, number), fb_no_text,
                          fb_no_text, 0};
  block->entry_count = edge_count;
  block->entries = edges;
}

static void resolve_labels(const graph_reader *reader, const fb_table *table) {
  const uint32_t *blocks_of_labels = (const uint32_t *)reader->blocks_of_labels.bytes;
  for (uint32_t i = 0; i < table->record_count; i++) {
    fb_entry *edges = (fb_entry *)table->records[i].entries;
    for (uint32_t j = 0; j < table->records[i].entry_count; j++)
      if (edges[j].value < 0)
        edges[j].value = blocks_of_labels[~edges[j].value];
  }
}

fb_layout fb_get_graph(fb_cursor *in, fb_position position) {
  graph_reader reader;
  memset(&reader, 0, offsetof(graph_reader, stack.labels));
  reader.in = in;
  fb_layout layout = {.table.kind = FB_BLOCK};
  fb_record *blocks = fb_get_items(in, &layout.table.record_count, sizeof *blocks);
  layout.table.records = blocks;
  for (uint32_t i = 0; i < layout.table.record_count && !in->problem; i++) {
    blocks[i] = (fb_record){.position = position, .name = fb_no_text, .count_count = 1};
    get_block(&reader, i, &blocks[i]);
    layout.cell_count += fb_cell_count(&blocks[i]);
  }
  if (reader.stack.count)
    fb_refuse(in, "an edge leads to a block that does not exist");
  if (!in->problem)
    resolve_labels(&reader, &layout.table);
  fb_buffer_free(&reader.blocks_of_labels);
  fb_problem problem = in->problem ? in->problem : fb_check_layout(&layout.table);
  if (!problem)
    return layout;
  fb_refuse(in, problem);
  return (fb_layout){0};
}
