/* Reads and checks the pieces of a merged file, each on request. */
#ifndef FB_MERGED_FILE_H
#define FB_MERGED_FILE_H

#include "merged/chunk_decode.h"
#include "merged/layout.h"

/* What the start of a file says about it. */
typedef struct {
  fb_readable from;
  fb_merged_header header;
  fb_section sections[FB_ALL_SECTIONS]; /* The first few; those that the file lacks are zeroed. */
  uint32_t chunk_count;
  bool is_lean;
} fb_merged_head;

/* The struct starts zeroed but for `store`, and may be reused for one file after another. It does
 * not own the file. */
typedef struct {
  fb_store *store;
  bool reads_all; /* Each chunk is checked whole, even if its inlined copies are not wanted. */
  fb_merged_head head;
  fb_buffer head_bytes; /* The header and the whole list of sections. */
  fb_chunk_reader decoder;
  fb_buffer entries; /* Those of the index from `first_entry` on, or none. */
  uint32_t first_entry;
  fb_buffer window;       /* The bytes of one or more chunks. */
  uint64_t window_offset; /* Like `ahead`, it counts from the start of their section. */
  uint64_t ahead;
  fb_buffer packed;
  fb_buffer raw;
  fb_arena scratch; /* It holds what is needed while a part is read. */
} fb_merged_file;

/* Reads the header and the list of sections, which is enough to notice a truncated file. */
fb_problem fb_merged_open(fb_merged_file *merged, fb_readable from);

/* Returns the file's fb_chunking_of, unchecked. */
uint64_t fb_peek_chunking(int file);

/* Readies `merged` to add `count` chunks of a file that has been verified, from `first` on. They
 * are read together. */
fb_problem fb_merged_follow(fb_merged_file *merged, const fb_merged_head *head, uint32_t first,
                            uint32_t count);

/* Checks every byte against a checksum. With `reads_all`, it leaves the chunks to
 * fb_merged_add_chunk. */
fb_problem fb_merged_verify(fb_merged_file *merged);

/* Reads the summary. Its cutoffs are allocated in the store's arena if `keep` is set, and otherwise
 * in the scratch arena. */
fb_problem fb_merged_summary(fb_merged_file *merged, bool keep, fb_summary *summary);

fb_problem fb_merged_add_sources(fb_merged_file *merged);

/* Returns a cursor over the first-run stamps of all PUs. Its `next` is NULL if there are none. */
fb_cursor fb_merged_first_runs(fb_merged_file *merged);

/* Adds a chunk's counts to the store, perhaps in part if there is a problem. Unless `chunk` has the
 * same layouts already, this first resets `arena` and decodes them into it. */
fb_problem fb_merged_add_chunk(fb_merged_file *merged, uint32_t number, uint64_t weight,
                               fb_arena *arena, fb_chunk *chunk);

/* Keeps only the file's head. Once memory has run out, no read succeeds until this is called. */
void fb_merged_start_afresh(fb_merged_file *merged);

void fb_merged_free(fb_merged_file *merged);

#endif
