/* Sums merged files that have the same chunks into the bytes of another. A few chunks at a time are
 * taken from all the files, summed in a small store, and packed again. So the sums stay in the
 * processor's cache, and threads share nothing. */
#ifndef FB_MERGED_SUM_H
#define FB_MERGED_SUM_H

#include "merged/file.h"

typedef struct {
  fb_readable from;
  uint64_t weight;
  _Atomic(fb_problem) problem; /* A file that has or gets one is left out of the sum. */
  int saved_errno;             /* It goes with the problem. */
  fb_merged_head head;         /* This is for fb_sum_merged's own use. */
} fb_addend;

typedef struct {
  fb_buffer bytes; /* A merged file; empty if no file was sound. */
  bool is_final;   /* Reading it and writing it again would give the same bytes. */
} fb_merged_sum;

/* Each file must have `chunking` as its fb_peek_chunking. Only `threads` and `copies` of the
 * options count. Fills in a zeroed *sum, and returns false if memory ran out. */
bool fb_sum_merged(fb_addend *files, size_t count, uint64_t chunking, const fb_options *options,
                   fb_merged_sum *sum);

#endif
