/* The profile summary, with the cutoffs and the rounding of LLVM's ProfileSummaryBuilder. */
#ifndef FB_MODEL_SUMMARY_H
#define FB_MODEL_SUMMARY_H

#include "model/store.h"

/* Computes the summary. Its cutoffs are allocated in the store's arena. */
fb_problem fb_summarise(fb_store *store, fb_summary *summary);

void fb_put_summary(fb_buffer *out, const fb_summary *summary);
fb_summary fb_get_summary(fb_cursor *cursor);

#endif
