/* Random changes almost never pass a checksum or inflate, so an input's first byte says how the
 * rest of it becomes a file. */
#ifndef TEST_EXERCISE_H
#define TEST_EXERCISE_H

#include "../unit/forge.h"

enum {
  MODE_AS_IS,
  MODE_RESEALED, /* A file whose checksums are then put right. */
  MODE_PIECES,   /* The inflated pieces of a file, with PIECE_SEPARATOR between them. */
  MODES
};

#define PIECE_SEPARATOR "\xf5NEXT"
#define STREAM_SEPARATOR "~~"

/* The pieces of a tally file. Without either form of table, its module is a declared one. */
enum { PIECE_TABLE, PIECE_SHARD, PIECE_NAMES, PIECE_PLAIN_TABLE };

typedef struct {
  void (*reseal)(fb_buffer *file);
  fb_buffer (*assemble)(const fb_buffer pieces[PIECES]);
} file_form;

/* Appends a split part, whose string table and streams have STREAM_SEPARATOR between them. */
void pack_streams(fb_buffer *part, const fb_buffer *piece, size_t stream_count);

/* Reads the file in every way. What is accepted must keep the promises of <instr/feedback.h>, and
 * survive being written and read again. */
void exercise(const uint8_t *input, size_t size, file_form form);

#endif
