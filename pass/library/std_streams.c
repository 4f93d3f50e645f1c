/* One character from or to a std::iostream whose buffer can serve the call. The layouts are part of
 * libstdc++'s ABI, since its headers have the same code inline. */
#include "fast_path.h"

/* std::streambuf */
typedef struct {
  const void *vtable;
  unsigned char *read_start, *read_next, *read_end;
  char *write_start, *write_next, *write_end;
} buffer;

/* std::ios */
typedef struct {
  char before_flags[24];
  int flags, exceptions, errors;
  char before_tie[180];
  const void *tie; /* A stream that is flushed first. */
  char fill[8];
  buffer *buffer;
} ios;

_Static_assert(offsetof(ios, buffer) == 232, "the place of _M_streambuf");

enum { FLUSHES_EACH_TIME = 1 << 13 };

/* std::istream, or without the count std::ostream. */
typedef struct {
  const ptrdiff_t *vtable;
  ptrdiff_t last_count;
} iostream;

/* Does what a sentry would. std::ios is a virtual base. */
INLINE const ios *ready(const iostream *stream) {
  const ios *base = (const ios *)((const char *)stream + stream->vtable[-3]);
  require(!base->errors && !base->tie);
  return base;
}

INLINE buffer *readable(const iostream *stream) {
  buffer *bytes = ready(stream)->buffer;
  require(bytes->read_next < bytes->read_end);
  return bytes;
}

int fast_istream_peek(iostream *stream) {
  const buffer *bytes = readable(stream);
  stream->last_count = 0;
  return *bytes->read_next;
}

ALSO_INLINE int fast_istream_get(iostream *stream) {
  buffer *bytes = readable(stream);
  stream->last_count = 1;
  return *bytes->read_next++;
}

iostream *fast_istream_get_into(iostream *stream, char *c) {
  *c = (char)fast_istream_get(stream);
  return stream;
}

iostream *fast_ostream_put(iostream *stream, char c) {
  const ios *base = ready(stream);
  buffer *bytes = base->buffer;
  require(!(base->flags & FLUSHES_EACH_TIME) && bytes->write_next < bytes->write_end);
  *bytes->write_next++ = c;
  return stream;
}
