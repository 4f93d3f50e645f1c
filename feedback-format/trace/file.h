/* Reads one trace file: its sites, and the events of each thread as they were recorded. */
#ifndef FB_TRACE_FILE_H
#define FB_TRACE_FILE_H

#include "abi/trace_codec.h"
#include "trace/common.h"

typedef struct fb_trace_site {
  enum instr_site_kind kind;
  uint32_t size;
  const fb_call_frame *position;
  const char *image;
  bool selected;
  /* The site that this one's address is relative to; see instr_site. */
  const struct fb_trace_site *base;
  int32_t offset;
  uint64_t address; /* The reader keeps the site's latest address here. */
} fb_trace_site;

/* The struct starts zeroed, and must be freed even after a problem. */
typedef struct {
  /* If set before loading, this is called for each module. */
  void (*on_module)(void *context, const struct instr_site_table *table, const char *image);
  void *context;

  int descriptor; /* The caller owns the descriptor. */
  struct instr_trace_header header;
  fb_arena arena;
  fb_buffer modules;
  fb_buffer extents; /* The extents that hold events, sorted by thread and then by age. */
  size_t next_extent;

  /* These describe the thread that is being read. */
  uint32_t thread_id;
  uint32_t thread;
  uint32_t chunks_read;
  struct instr_predictor predictor;

  /* These hold the thread's events that have been read from the file. */
  fb_buffer packed;
  fb_buffer events;
  uint64_t first_tick, last_tick;
} fb_trace_file;

/* Reads the header and the sites, and notes where the events are. What a killed process had only
 * begun to write at the end is left out. `selection` is as in trace_select.h. */
fb_problem fb_trace_file_load(fb_trace_file *file, int descriptor, fb_path_pool *paths,
                              const char *selection);

/* Moves on to the next thread. Returns false if there is none. */
bool fb_trace_file_next_thread(fb_trace_file *file);

/* Replaces `events` with the thread's next events. The result is empty only after the last one. */
fb_problem fb_trace_file_read(fb_trace_file *file);

/* NULL if there is no such site. */
fb_trace_site *fb_trace_file_site(const fb_trace_file *file, uint32_t number);

void fb_trace_file_free(fb_trace_file *file);

#endif
