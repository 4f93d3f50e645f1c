#include "merged/sparse_cells.h"

#include "support/count.h"

#include <string.h>

/* A control byte is CODES times the number of zeros, plus a code. A code below WHOLE is the number
 * of the cell's bytes. */
enum { WHOLE = 6, REPEAT, CODES, CELLS_PER_BYTE = 256 / CODES };

static const uint8_t sizes[CODES] = {0, 1, 2, 3, 4, 5, [WHOLE] = 8};
static const uint64_t masks[CODES] = {
    0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, [WHOLE] = UINT64_MAX};

static const uint64_t repeats[CODES] = {[REPEAT] = UINT64_MAX};

static unsigned code_of(uint64_t cell, uint64_t last) {
  if (!cell || cell == last)
    return cell ? REPEAT : 0;
  unsigned size = (64 + 7 - (unsigned)__builtin_clzll(cell)) / 8;
  return size < WHOLE ? size : WHOLE;
}

/* A long run of zeros has a control byte for every so many, even at the end of the list. That
 * keeps a reader's memory in proportion to its input. */
static bool is_written(uint64_t cell, size_t zeros) {
  return cell || zeros == CELLS_PER_BYTE - 1;
}

void fb_put_sparse_cells(fb_buffer *out, const uint64_t *cells, size_t count) {
  size_t written = 0;
  for (size_t i = 0, zeros = 0; i < count; i++) {
    bool is_next = is_written(cells[i], zeros);
    written += is_next;
    zeros = is_next ? 0 : zeros + 1;
  }
  fb_put_number(out, written);
  uint8_t *control = fb_buffer_extend(out, written * (1 + sizeof *cells));
  if (!control)
    return;
  uint8_t *data = control + written;
  uint64_t last = 0;
  for (size_t i = 0, next = 0; i < count; i++) {
    if (!is_written(cells[i], i - next))
      continue;
    unsigned code = code_of(cells[i], last);
    *control++ = (uint8_t)((i - next) * CODES + code);
    memcpy(data, &cells[i], sizeof *cells);
    data += sizes[code];
    last = cells[i];
    next = i + 1;
  }
  out->size = (size_t)(data - out->bytes);
}

/* Reads eight bytes, or as many as there are. */
static uint64_t peek(const uint8_t *bytes, size_t size, size_t at) {
  uint64_t word = 0;
  if (__builtin_expect(at + sizeof word <= size, 1))
    memcpy(&word, bytes + at, sizeof word);
  else
    for (size_t i = size; i-- > at;)
      word = word << 8 | bytes[i];
  return word;
}

__attribute__((always_inline)) static inline void add_cells(fb_cursor *in, uint64_t *sums,
                                                            size_t count, uint64_t weight) {
  uint64_t written = fb_get_number(in);
  const uint8_t *bytes = in->next;
  size_t size = (size_t)(in->end - bytes);
  size_t at = written <= size ? (size_t)written : 0;
  size_t next = 0;
  uint64_t cell = 0;
  for (const uint8_t *control = bytes, *end = bytes + at; control < end; control++) {
    unsigned code = *control % CODES;
    next += *control / CODES + 1;
    if (next > count)
      break;
    cell = (peek(bytes, size, at) & masks[code]) | (cell & repeats[code]);
    sums[next - 1] = fb_add_counts(sums[next - 1], fb_scale_count(cell, weight));
    at += sizes[code];
  }
  if (written > size || at > size || count - next >= CELLS_PER_BYTE)
    fb_refuse(in, "a function has more or fewer counts than its layouts");
  else
    in->next += at;
}

/* The usual weight gets a loop of its own, without the multiplication. */
void fb_add_sparse_cells(fb_cursor *in, uint64_t *sums, size_t count, uint64_t weight) {
  if (weight == 1)
    add_cells(in, sums, count, 1);
  else
    add_cells(in, sums, count, weight);
}
