/* What the fuzzers of traces and of dead writes share. */
#ifndef TEST_RUNS_H
#define TEST_RUNS_H

#include "../unit/forge.h"

#include <instr/trace.h>

/* Most of a trace's header is room for a selection, where changes would be wasted. So an input has
 * only this much of the header, and then the extents. */
enum { FUZZED_HEADER_SIZE = 80 };

/* Frees `bytes`. Returns the path of a file that has them until the next call. */
const char *file_with(fb_buffer *bytes);

/* A refusal must name the file, and no small file is a reason to run out of memory. */
void require_refusal(fb_status status, const fb_error *error, const char *path);

void require_call_path(const fb_call_frame *frame);

#endif
