/* All arithmetic here wraps, so any cells come back exactly, whether or not they obey the flow. */
#include "merged/cell_codec.h"

#include <stdlib.h>

/* A gap or a run of zeros takes a byte for at most this many cells. That keeps a reader's memory in
 * proportion to its input. */
enum { LONGEST_GAP = 127, LONGEST_RUN = 64 };

/* How far the writer looks for an equal count. A small count is not worth a long reference. */
enum { NEAR = 31, FAR = 2048, SMALL_COUNT = 128 };

/* What an edge takes of the count that its block's earlier edges have left. */
enum { EDGE_NONE, EDGE_ALL, EDGE_SOME, EDGE_ALL_BUT, EDGE_CODES };

/* An even code is a run of zeros. An odd one above this is a step among the known counts. */
enum { CELL_NEW = 1 };

const uint32_t *fb_make_graph(fb_arena *arena, const fb_layout *blocks) {
  const fb_table *table = &blocks->table;
  uint32_t *starts = fb_arena_array(arena, table->record_count, sizeof *starts);
  uint32_t *graph = fb_arena_array(arena, blocks->cell_count, sizeof *graph);
  if (!starts || !graph)
    return NULL;
  for (uint32_t i = 1; i < table->record_count; i++)
    starts[i] = starts[i - 1] + 1 + table->records[i - 1].entry_count;
  uint32_t *next = graph;
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *block = &table->records[i];
    *next++ = block->entry_count;
    for (uint32_t edge = 0; edge < block->entry_count; edge++) {
      uint64_t target = block->entries[edge].value;
      *next++ = target > i ? starts[target] : (uint32_t)blocks->cell_count;
    }
  }
  return graph;
}

/* Makes room for `count` more known counts, and returns all of them. */
static uint64_t *reserve(fb_buffer *known, size_t count) {
  if (!fb_buffer_extend(known, count * sizeof(uint64_t)))
    return NULL;
  known->size -= count * sizeof(uint64_t);
  return (uint64_t *)known->bytes;
}

/* Makes known each cell that is neither 0 nor equal to the one that became known before it. */
static void remember(fb_buffer *known, const uint64_t *cells, size_t count) {
  uint64_t *counts = reserve(known, count);
  size_t size = known->size / sizeof *counts;
  uint64_t last = 0;
  for (size_t i = 0; counts && i < count; i++) {
    counts[size] = cells[i];
    size += (cells[i] != 0) & (cells[i] != last);
    last = cells[i] ? cells[i] : last;
  }
  known->size = size * sizeof *counts;
}

/* ---- Blocks ---- */

/* The last edge takes what is left, and so does any edge once that is nothing. */
static bool has_code(size_t edge, size_t last_edge, uint64_t left) {
  return edge != last_edge && left;
}

static void put_gap(fb_buffer *out, size_t gap) {
  for (; gap >= LONGEST_GAP; gap -= LONGEST_GAP)
    fb_put_number(out, LONGEST_GAP);
  fb_put_number(out, gap);
}

/* Writes the cells that differ from the flow, with their differences. */
static void put_corrections(fb_part_writer *writer, fb_cell_shape shape, const uint64_t *cells) {
  fb_buffer *gaps = fb_stream_to(writer, FB_STREAM_GAPS);
  uint64_t *flow = calloc(shape.count + 1, sizeof *flow);
  if (!flow) {
    gaps->failed = true;
    return;
  }
  *flow = shape.invocations;
  for (size_t block = 0; block < shape.count; block += 1 + shape.graph[block]) {
    uint64_t left = cells[block];
    for (size_t edge = block + 1, last = block + shape.graph[block]; edge <= last; edge++) {
      flow[edge] = has_code(edge, last, left) ? cells[edge] : left;
      flow[shape.graph[edge]] += cells[edge];
      left -= cells[edge];
    }
  }
  size_t next = 0;
  for (size_t i = 0; i < shape.count; i++) {
    if (cells[i] == flow[i])
      continue;
    put_gap(gaps, i - next);
    fb_put_signed(fb_stream_to(writer, FB_STREAM_COUNTS), (int64_t)(cells[i] - flow[i]));
    next = i + 1;
  }
  put_gap(gaps, shape.count - next);
  free(flow);
}

static void get_corrections(fb_part_reader *reader, uint64_t *cells, size_t count) {
  fb_cursor *gaps = fb_stream_from(reader, FB_STREAM_GAPS);
  for (size_t next = 0; !gaps->problem;) {
    uint32_t gap = fb_get_index(gaps, LONGEST_GAP + 1);
    next += gap;
    if (next > count)
      fb_refuse(gaps, "a count lies outside its table");
    else if (gap < LONGEST_GAP && next == count)
      return;
    else if (gap < LONGEST_GAP)
      cells[next++] = (uint64_t)fb_get_signed(fb_stream_from(reader, FB_STREAM_COUNTS));
  }
}

static void put_edge(fb_part_writer *writer, uint64_t count, uint64_t left) {
  fb_buffer *codes = fb_stream_to(writer, FB_STREAM_EDGES);
  if (!count || count == left) {
    fb_put_number(codes, count ? EDGE_ALL : EDGE_NONE);
    return;
  }
  bool is_most = left - count < count;
  fb_put_number(codes, is_most ? EDGE_ALL_BUT : EDGE_SOME);
  fb_put_number(fb_stream_to(writer, FB_STREAM_COUNTS), is_most ? left - count : count);
}

static uint64_t get_edge(fb_part_reader *reader, uint64_t left) {
  uint32_t code = fb_get_index(fb_stream_from(reader, FB_STREAM_EDGES), EDGE_CODES);
  uint64_t count = code >= EDGE_SOME ? fb_get_number(fb_stream_from(reader, FB_STREAM_COUNTS)) : 0;
  return code == EDGE_ALL || code == EDGE_ALL_BUT ? left - count : count;
}

static void put_blocks(fb_part_writer *writer, fb_cell_shape shape, const uint64_t *cells) {
  put_corrections(writer, shape, cells);
  for (size_t block = 0; block < shape.count; block += 1 + shape.graph[block]) {
    uint64_t left = cells[block];
    for (size_t edge = block + 1, last = block + shape.graph[block]; edge < last; edge++) {
      if (has_code(edge, last, left))
        put_edge(writer, cells[edge], left);
      left -= cells[edge];
    }
  }
}

/* `cells` has one to spare, for the edges that lead backwards. */
static void get_blocks(fb_part_reader *reader, fb_cell_shape shape, uint64_t *cells) {
  get_corrections(reader, cells, shape.count);
  *cells += shape.invocations;
  for (size_t block = 0; block < shape.count; block += 1 + shape.graph[block]) {
    uint64_t left = cells[block];
    for (size_t edge = block + 1, last = block + shape.graph[block]; edge <= last; edge++) {
      uint64_t count = cells[edge] + (has_code(edge, last, left) ? get_edge(reader, left) : left);
      cells[edge] = count;
      cells[shape.graph[edge]] += count;
      left -= count;
    }
  }
}

/* ---- Other tables ---- */

typedef struct {
  uint64_t *counts;
  size_t size;
  size_t place; /* Of the count that was referred to last. */
} known_counts;

/* The place follows new counts only while it is at the end, as it is if there were no blocks. */
static void learn(known_counts *known, uint64_t count) {
  if (known->place + 1 == known->size)
    known->place++;
  known->counts[known->size++] = count;
}

/* Returns the zigzag code of the shortest step to an equal count, plus 1, or 0 if there is none. */
static uint64_t find_step(known_counts *known, uint64_t count) {
  size_t reach = count < SMALL_COUNT ? NEAR : FAR;
  for (size_t step = 0; step <= reach && step < known->size; step++) {
    if (known->place + step < known->size && known->counts[known->place + step] == count) {
      known->place += step;
      return 2 * step + 1;
    }
    if (step <= known->place && known->counts[known->place - step] == count) {
      known->place -= step;
      return 2 * step;
    }
  }
  return 0;
}

static void put_sites(fb_part_writer *writer, known_counts *known, const uint64_t *cells,
                      size_t count) {
  fb_buffer *codes = fb_stream_to(writer, FB_STREAM_CELLS);
  for (size_t i = 0; i < count;) {
    size_t zeros = 0;
    while (i + zeros < count && zeros < LONGEST_RUN && !cells[i + zeros])
      zeros++;
    uint64_t step = zeros ? 0 : find_step(known, cells[i]);
    fb_put_number(codes, zeros ? 2 * (zeros - 1) : CELL_NEW + 2 * step);
    if (!zeros && !step) {
      fb_put_number(fb_stream_to(writer, FB_STREAM_COUNTS), cells[i]);
      learn(known, cells[i]);
    }
    i += zeros ? zeros : 1;
  }
}

static void get_sites(fb_part_reader *reader, known_counts *known, uint64_t *cells, size_t count) {
  fb_cursor *codes = fb_stream_from(reader, FB_STREAM_CELLS);
  size_t next = 0;
  while (next < count && !codes->problem) {
    uint64_t code = fb_get_number(codes);
    uint64_t half = code / 2;
    if (code == CELL_NEW) {
      cells[next] = fb_get_number(fb_stream_from(reader, FB_STREAM_COUNTS));
      learn(known, cells[next++]);
    } else if (code % 2) {
      known->place += half % 2 ? half / 2 : -(half / 2);
      if (known->place >= known->size)
        break;
      cells[next++] = known->counts[known->place];
    } else if (half < LONGEST_RUN) {
      next += half + 1;
    } else {
      break;
    }
  }
  if (next != count)
    fb_refuse(codes, "a count lies outside its table");
}

void fb_put_cells(fb_part_writer *writer, fb_cell_shape shape, const uint64_t *cells) {
  known_counts known = {reserve(shape.known, shape.count), shape.known->size / sizeof *cells, 0};
  if (!known.counts) {
    writer->encoder.body.failed = true;
  } else if (shape.graph) {
    put_blocks(writer, shape, cells);
    remember(shape.known, cells, shape.count);
  } else {
    put_sites(writer, &known, cells, shape.count);
    shape.known->size = known.size * sizeof *cells;
  }
}

void fb_get_cells(fb_part_reader *reader, fb_cell_shape shape, uint64_t *cells) {
  known_counts known = {reserve(shape.known, shape.count), shape.known->size / sizeof *cells, 0};
  if (!known.counts) {
    fb_refuse(fb_stream_from(reader, FB_STREAM_MAIN), fb_no_memory);
  } else if (shape.graph) {
    get_blocks(reader, shape, cells);
    remember(shape.known, cells, shape.count);
  } else {
    get_sites(reader, &known, cells, shape.count);
    shape.known->size = known.size * sizeof *cells;
  }
}
