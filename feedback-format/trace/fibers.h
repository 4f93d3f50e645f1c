/* Keeps the open calls of a thread's fibers while they are suspended. A fiber is known by the
 * frames in which it can resume, which are those that called swapcontext, getcontext or setjmp. */
#ifndef FB_TRACE_FIBERS_H
#define FB_TRACE_FIBERS_H

#include "support/bytes.h"
#include "support/set.h"

typedef struct fb_fiber {
  fb_buffer calls; /* Empty while the fiber runs. */
  struct fb_fiber *older;
} fb_fiber;

/* A zeroed struct knows no fiber. */
typedef struct {
  fb_fiber *running; /* NULL until the running fiber has a frame in which it can resume. */
  fb_fiber *newest;
  fb_set by_frame;
  fb_arena arena;
  bool failed; /* Memory ran out. */
} fb_fiber_list;

/* Notes that the running fiber can resume in `frame`. */
void fb_fibers_mark(fb_fiber_list *fibers, uint64_t frame);

/* Returns the fiber that last marked `frame`, or NULL. */
fb_fiber *fb_fibers_find(const fb_fiber_list *fibers, uint64_t frame);

/* Saves the running fiber's open calls, and makes `next` the running one. NULL is a new fiber. */
void fb_fibers_switch(fb_fiber_list *fibers, const fb_buffer *calls, fb_fiber *next);

/* Leaves the struct zeroed. */
void fb_fibers_free(fb_fiber_list *fibers);

#endif
