/* Spreads numbered tasks over threads. */
#ifndef FB_SUPPORT_PARALLEL_H
#define FB_SUPPORT_PARALLEL_H

#include <stddef.h>

enum { FB_MOST_THREADS = 64 };

/* The number of threads that may run, if this many are asked for. */
static inline unsigned fb_threads(unsigned wanted) {
  if (wanted > FB_MOST_THREADS)
    return FB_MOST_THREADS;
  return wanted ? wanted : 1;
}

/* `thread` is below fb_threads(threads). */
typedef void fb_task(void *context, size_t number, unsigned thread);

/* Runs the tasks from 0 to `count` - 1, starting them in order, and returns when all are done. The
 * caller is thread 0, and does all the work if `threads` is 0 or 1, or no other can be started. */
void fb_run_tasks(fb_task *task, void *context, size_t count, unsigned threads);

#endif
