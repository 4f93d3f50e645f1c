/* <stdio.h>, while there is one thread and the stream's buffer can serve the call. */
#include "stream.h"

int fast_getc(stream *file) {
  require(single_threaded && file->read_next < file->read_end);
  return *file->read_next++;
}

/* The byte that was just read is still in the buffer. */
int fast_ungetc(int c, stream *file) {
  require(single_threaded && file->read_next > file->read_start && file->read_next[-1] == c);
  file->read_next--;
  file->flags &= ~AT_END;
  return c;
}

/* A stream that must be flushed at a newline, or at once, shows no room here. */
int fast_putc(int c, stream *file) {
  require(single_threaded && file->write_next < file->write_end);
  *file->write_next++ = (char)c;
  return (unsigned char)c;
}

size_t fast_fwrite(const char *items, size_t size, size_t count, stream *file) {
  const size_t total = size * count;
  require(total && has_room(file, total));
  put_bytes(file, items, total);
  return count;
}

int fast_fputs(const char *text, stream *file) {
  require(has_room(file, 0));
  const size_t length = __builtin_strlen(text);
  require(has_room(file, length));
  put_bytes(file, text, length);
  return 1;
}
