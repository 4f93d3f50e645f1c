/* glibc's FILE. Its own macros, such as putc_unlocked, fix this layout for good. */
#ifndef INSTR_LIBRARY_STREAM_H
#define INSTR_LIBRARY_STREAM_H

#include "bytes.h"

typedef struct {
  int flags;
  unsigned char *read_next, *read_end, *read_start;
  char *write_start, *write_next, *write_end;
  char others[136];
  int orientation; /* Negative for a stream of bytes. */
} stream;

_Static_assert(offsetof(stream, orientation) == 192, "the place of _mode");

enum { UNBUFFERED = 0x2, READ_ONLY = 0x8, AT_END = 0x10, HAS_ERROR = 0x20, LINE_BUFFERED = 0x200 };

/* Whether writing `size` bytes would do nothing but copy them to the buffer. */
INLINE bool has_room(const stream *file, size_t size) {
  return single_threaded && file->orientation < 0 &&
         !(file->flags & (UNBUFFERED | READ_ONLY | HAS_ERROR | LINE_BUFFERED)) &&
         file->write_next < file->write_end && size < (size_t)(file->write_end - file->write_next);
}

INLINE void put_bytes(stream *file, const char *bytes, size_t size) {
  char *to = file->write_next;
  file->write_next = to + size;
  move_bytes(to, bytes, size);
}

#endif
