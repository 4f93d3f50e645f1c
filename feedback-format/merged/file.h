/* Reads and checks the pieces of a merged file, each on request. */
#ifndef FB_MERGED_FILE_H
#define FB_MERGED_FILE_H

#include "merged/chunk_decode.h"
#include "merged/layout.h"

/* A list of functions, sorted by identity. */
typedef struct {
  fb_function **functions;
  size_t count;
} fb_function_list;

/* The struct starts zeroed, and may be reused for one file after another. It does not own the
 * descriptor. */
typedef struct {
  int file;
  fb_store *store;
  fb_merged_header header;
  fb_section sections[FB_MOST_SECTIONS]; /* The known kinds come first, in order. */
  uint32_t chunk_count;
  bool is_lean;
  bool reads_all; /* Each chunk is checked whole, even if its inlined copies are not wanted. */
  fb_chunk_reader decoder;
  const fb_index_entry *index; /* It is NULL until the file has been verified. */
  fb_buffer index_bytes;
  fb_buffer window;       /* The bytes of one or more chunks. */
  uint64_t window_offset; /* Like `ahead`, it counts from the start of their section. */
  uint64_t ahead;
  fb_buffer packed;
  fb_buffer raw;
  fb_arena scratch; /* It holds what is needed while a part is read. */
} fb_merged_file;

/* Reads the header and the list of sections, which is enough to notice a truncated file. */
fb_problem fb_merged_open(fb_merged_file *merged, int file, fb_store *store);

/* Returns the size of the index, unchecked, by which files can be put in batches. */
uint64_t fb_peek_index_size(int file);

/* Readies `merged` to add the chunks of a file that has been verified, with buffers of its own.
 * Those before `end` are read together. */
void fb_merged_follow(fb_merged_file *merged, const fb_merged_file *opened, uint32_t end);

/* Checks every byte against a checksum. With `reads_all`, it leaves the chunks to
 * fb_merged_add_chunk.
 */
fb_problem fb_merged_verify(fb_merged_file *merged);

/* Reads the summary. Its cutoffs are allocated in the store's arena if `keep` is set, and otherwise
 * in the scratch arena. */
fb_problem fb_merged_summary(fb_merged_file *merged, bool keep, fb_summary *summary);

fb_problem fb_merged_add_sources(fb_merged_file *merged);

/* Gives the functions of each chunk their first-run stamps, unless they have earlier ones. */
fb_problem fb_merged_add_first_runs(fb_merged_file *merged, const fb_function_list *chunks);

/* Adds a chunk's counts to the store, perhaps in part if there is a problem. Unless `chunk` has the
 * same layouts already, this first resets `arena` and decodes them into it. */
fb_problem fb_merged_add_chunk(fb_merged_file *merged, uint32_t number, uint64_t weight,
                               fb_arena *arena, fb_chunk *chunk);

void fb_merged_free(fb_merged_file *merged);

#endif
