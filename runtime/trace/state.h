/* The state of the process's trace, and of each thread's part in it. */
#ifndef INSTR_RUNTIME_TRACE_STATE_H
#define INSTR_RUNTIME_TRACE_STATE_H

#include "storage/run_file.h"
#include "trace/pack.h"
#include "trace/sampler.h"
#include "trace/settings.h"

/* The sizes of buffers. The kernel takes large writes far more cheaply than small ones, so the
 * first few threads get the largest. */
enum { FEWEST_EVENTS = 256, USUAL_EVENTS = 16384, MOST_EVENTS = 65536, LARGE_BUFFERS = 16 };

struct trace_thread {
  struct instr_trace_thread shared;
  struct trace_thread *next;
  uintptr_t pointer;
  uint32_t id;
  uint32_t generation;
  bool paused; /* Its events are dropped, and `shared.cursor` means nothing. */
  struct instr_trace_extent *buffer; /* NULL until it has an event. */
  size_t capacity;                   /* The events that fit in the buffer. */
  struct instr_event *mark;          /* The slots before this one are taken. */
  struct instr_event *counted;       /* Those before this one are deducted from `burst_left`. */
  struct instr_event *end;           /* Reservations beyond this come to the runtime. */
  int64_t burst_left;
  /* With an exact clock, these are the last readings of it and of time_in_run_queue. */
  uint64_t last_ticks;
  uint64_t queued;
  uint64_t queued_before;  /* The part of `queued` that the trace has accounted for. */
  struct sampler *sampler; /* NULL unless the clock is sampled. */
  void *ring;              /* The sampler's, for a forked child to know. */
  uint32_t sampled_id;     /* The thread that `sampler` was started for. */
  struct packer packer;
  struct instr_trace_extent chunk;
  uint8_t packed[MOST_EVENTS * INSTR_MAX_PACKED_EVENT + PACKING_SLACK];
};

struct trace_state {
  bool started;
  bool failed;
  bool switched_by_program;
  bool selection_is_unmatched; /* No site has matched it yet, and the user has not been told. */
  atomic_bool recording;
  atomic_uint generation; /* Changes when the recording stops. */
  struct trace_settings settings;
  struct run_file file;
  struct instr_trace_header *header; /* NULL until the file is made. */
  uint64_t file_size;
  uint32_t site_count;
  uint32_t thread_count;
  struct instr_site_module *modules;
  struct trace_thread *threads;
};

extern struct trace_state trace;

static inline struct instr_event *events_of(const struct trace_thread *thread) {
  return (struct instr_event *)(thread->buffer + 1);
}

static inline size_t buffer_size(const struct trace_thread *thread) {
  return thread->capacity * sizeof(struct instr_event);
}

#endif
