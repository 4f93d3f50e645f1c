/* Sums whole merged files, in batches of files that have the same number of chunks. Each chunk is
 * taken from all files of the batch before the next one, so its sums stay in the processor's cache,
 * and threads can work on different chunks. */
#ifndef FB_MERGED_READ_H
#define FB_MERGED_READ_H

#include "merged/file.h"
#include "support/parallel.h"

/* The files of a batch are all open at once. */
enum { FB_BATCH_SIZE = 32 };

typedef struct {
  fb_merged_file merged;
  uint64_t weight;
  fb_function_list *functions; /* Those of each chunk. */
  _Atomic(fb_problem) problem;
  int saved_errno; /* It goes with the problem. */
} fb_batch_file;

typedef struct {
  fb_merged_file merged;
  fb_arena lists; /* It holds the batch's lists of functions. */
} fb_merged_worker;

/* The runs of a build have the same layouts, except in the chunk that holds the heap. */
typedef struct {
  fb_chunk chunk;
  fb_arena arena;
  bool was_used;
  bool is_reusable; /* All files had these layouts, in the encoding that is written today. */
} fb_cached_chunk;

/* The reader keeps the latest layouts of each chunk, so that they are decoded once. It starts
 * zeroed, but for its first two fields. */
typedef struct {
  fb_store *store;
  unsigned threads;

  fb_batch_file batch[FB_BATCH_SIZE];
  size_t batch_size;
  fb_merged_worker workers[FB_MOST_THREADS];

  size_t cache_count; /* How often `chunks` has been made afresh. */
  bool is_lean;
  uint32_t chunk_count;
  fb_cached_chunk *chunks;
} fb_merged_reader;

/* Checks all of a file but its chunks, and makes it the next of the batch. The descriptor must stay
 * open until the batch has been summed. Returns fb_other_batch if it has to wait for the next. */
extern const char fb_other_batch[];
fb_problem fb_join_batch(fb_merged_reader *reader, int file, uint64_t weight);

/* Adds the batch to the store, and sets the `problem` of its files. A file that has one may have
 * been added in part, so the store is then of no use. The caller empties the batch. */
void fb_sum_batch(fb_merged_reader *reader);

/* Copies to the store's arena those layouts that all files so far had in common. Writing their sum
 * then need not compress those again. */
fb_packed_layouts fb_common_layouts(const fb_merged_reader *reader);

/* Leaves the reader as it started. */
void fb_merged_reader_free(fb_merged_reader *reader);

#endif
