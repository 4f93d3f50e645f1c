/* Switches a program's trace on and off, and reads traces and dead writes. */
#ifndef INSTR_TRACE_H
#define INSTR_TRACE_H

#include <instr/feedback.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- In the traced program. Link with -linstr. ----
 *
 * These cover all threads and images, and may be called from a signal handler. They do nothing in
 * a program that was built without a trace, or whose trace has reached its limit. */

void instr_trace_start(void);
void instr_trace_stop(void);

/* ---- Reading. Link with -lfeedback. ----
 *
 * Paths name files or folders. A damaged file in a folder is an error only if no other is usable.
 * What a reader hands out is read-only and lives until it is closed, unless stated otherwise.
 * One thread at a time may use a reader. No call prints, exits or aborts. */

/* A position in the source, and the one that it was called from or inlined at. */
typedef struct fb_call_frame {
  const char *function; /* The linkage name. */
  const char *file;
  uint32_t line;
  const struct fb_call_frame *caller;
  /* The rest is for the paths of an fb_dead_pair, and is 0 or "" where it is not known. */
  const char *field;   /* What an access reads or writes, such as "Table.flags" or "buffer[]". */
  uint32_t column;     /* Only an access has one. */
  uint32_t occurrence; /* How many earlier accesses of a macro have the same field. */
  uint32_t size;       /* The bytes of the widest access that the compiler made of it. */
  bool is_wrapper;     /* The function passes a size on to this call, and returns the result. */
} fb_call_frame;

typedef struct {
  size_t size; /* Set this to the size of the struct. */
  /* This is called for skipped files, and for results that are incomplete. It may be NULL. */
  void (*warn)(void *context, const char *message);
  void *context;
  /* For a trace: terms such as "function=parse*", "file=lexer.c" and "image=libz.so". An event is
   * kept if, for each of those keys that occurs, one pattern matches. White space around a key or a
   * pattern is ignored, and so are blank terms. After the last event, `warn` is told of each term
   * that matched nothing. */
  const char *const *select;
  size_t select_count;
  /* By default a run is left out, with a warning, if a later one used another build of the same
   * executable or library. This keeps it. */
  bool all_builds;
  /* When a fiber is suspended, its open calls get implied returns. This gives them implied calls
   * when it resumes, so that its later calls have their true callers. */
  bool follows_fibers;
} fb_run_options;

/* ---- Traces ---- */

typedef struct fb_trace fb_trace;

typedef enum { FB_EVENT_READ, FB_EVENT_WRITE, FB_EVENT_CALL, FB_EVENT_RETURN } fb_event_kind;

typedef struct {
  fb_event_kind kind;
  uint32_t process;
  uint32_t thread; /* The kernel's thread id. */
  /* For a call or return, this is the position of the callee's definition. Its `caller` chain lists
   * the functions that the code was inlined into. */
  const fb_call_frame *position;
  const char *image;
  uint64_t address; /* The address of a read or write. */
  uint64_t size;
  /* The time on CLOCK_MONOTONIC. It is an estimate unless INSTR_TRACE_CLOCK was exact or sampled.
   */
  uint64_t nanoseconds;
  /* This marks a return that did not really happen: the function was left by longjmp or an
   * exception, or its fiber was suspended, or the trace was switched off, or the program exited.
   * After a crash, the open calls get no returns. A call is implied only with `follows_fibers`. */
  bool implied;
  bool is_time_exact;
  /* How many nanoseconds the thread has spent so far on writing the trace and, with an exact clock,
   * on reading that and on waiting for a processor. */
  uint64_t overhead;
  /* Whether the thread was sampled, under INSTR_TRACE_CLOCK=sampled. If so, these give the
   * nanoseconds of processor time that it has spent so far, apart from tracing: in the images that
   * have traced code, and in other libraries and the kernel. */
  bool is_sampled;
  uint64_t time_inside;
  uint64_t time_outside;
} fb_event;

/* `options` and `error` may be NULL. On failure *out is NULL. */
FB_API fb_status fb_trace_open(const char *const *paths, size_t path_count,
                               const fb_run_options *options, fb_trace **out, fb_error *error);

/* Returns the next event, or NULL after the last. All of one thread's events come before the next
 * thread's. An event is valid until the next call, but its position and image are valid until the
 * trace is closed. Fails if the events are damaged. */
FB_API fb_status fb_trace_next(fb_trace *trace, const fb_event **event, fb_error *error);

/* Accepts NULL. */
FB_API void fb_trace_close(fb_trace *trace);

/* ---- Dead writes, silent stores and redundant loads ---- */

typedef enum {
  FB_OBJECT_UNKNOWN,
  FB_OBJECT_GLOBAL,
  FB_OBJECT_LOCAL,
  FB_OBJECT_HEAP
} fb_object_kind;

/* A dead write and the write that killed it. Equal call paths have the same address. */
typedef struct {
  uint64_t bytes;
  const fb_call_frame *dead;
  const fb_call_frame *killing;
  fb_object_kind object_kind;
  const char *object; /* A variable's name, or "". */
  /* Where a heap object was allocated, or NULL for other objects. */
  const fb_call_frame *allocation;
} fb_dead_pair;

enum { FB_WRITE_SIZES = 6 };

typedef struct {
  uint32_t process;
  uint32_t thread;
  uint64_t writes[FB_WRITE_SIZES]; /* The numbers of writes of 1, 2, 4, 8, 10 and 16 bytes. */
  uint64_t large_writes;           /* The number of writes of any other size. */
  uint64_t large_bytes;
  uint64_t bytes_written;
} fb_thread_writes;

typedef struct {
  uint64_t bytes_written;
  uint64_t dead_bytes;
  const fb_thread_writes *threads;
  size_t thread_count;
  const fb_dead_pair *pairs; /* The pair with the most dead bytes comes first. */
  size_t pair_count;
} fb_dead_writes;

/* Sums the runs. `options` and `error` may be NULL. On failure *out is NULL. */
FB_API fb_status fb_dead_writes_open(const char *const *paths, size_t path_count,
                                     const fb_run_options *options, const fb_dead_writes **out,
                                     fb_error *error);

/* These find the accesses that repeat an earlier one. In a pair, `dead` is the earlier access and
 * `killing` is the repeat. `dead_bytes` counts the repeated bytes, and `bytes_written` all that
 * were stored or loaded. Threads have no counts by size. */
FB_API fb_status fb_silent_stores_open(const char *const *paths, size_t path_count,
                                       const fb_run_options *options, const fb_dead_writes **out,
                                       fb_error *error);
FB_API fb_status fb_redundant_loads_open(const char *const *paths, size_t path_count,
                                         const fb_run_options *options, const fb_dead_writes **out,
                                         fb_error *error);

/* Closes the results of any of the three. Accepts NULL. */
FB_API void fb_dead_writes_close(const fb_dead_writes *results);

#ifdef __cplusplus
}
#endif
#endif
