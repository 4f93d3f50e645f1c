/* Gathers chosen rows of a table's columns. Their widths come from the schema; most are 8 bytes. */
#include "kernel.h"

enum { ROWS = 1024, COLUMNS = 10, WIDEST = 24 };

typedef struct {
  size_t width;
  char cells[ROWS * WIDEST];
} column;

static void gather(char *out, const column *from, const uint16_t *rows, int count) {
  for (int i = 0; i < count; i++, out += from->width)
    memcpy(out, from->cells + rows[i] * from->width, from->width);
}

static uint64_t kernel(int passes, int shape) {
  static column columns[COLUMNS];
  static uint16_t rows[ROWS];
  static char out[ROWS * WIDEST];
  for (int c = 0; c < COLUMNS; c++) {
    columns[c].width = c < 7 - shape ? 8 : c < 9 ? 4 : WIDEST - 4 * shape;
    for (int i = 0; i < ROWS * WIDEST; i++)
      columns[c].cells[i] = (char)below(128);
  }
  for (int i = 0; i < ROWS; i++)
    rows[i] = below(ROWS);
  uint64_t sum = 0;
  for (int query = 0; query < passes * 20000; query++) {
    gather(out, &columns[below(COLUMNS)], rows, ROWS / 2 + (int)below(ROWS / 2));
    sum = digest(sum, out + below(ROWS), 8);
  }
  return sum;
}
