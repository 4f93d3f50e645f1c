/* Turns recorded events into those that users see, with a return for every call.
 *
 * Each call or return carries the address of its stack frame. Stacks grow downwards, so when a
 * frame is seen again, the frames below it must have been left by longjmp or an exception. */
#include "abi/trace_select.h"
#include "trace/fibers.h"
#include "trace/file.h"
#include "trace/terms.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  /* Frames further apart than this are taken to be on different stacks. */
  LARGEST_STACK = 8 << 20,
  /* The search for the call that a return belongs to skips at most this many calls on other
   * stacks. */
  LONGEST_SEARCH = 256
};

typedef struct {
  const fb_trace_site *site;
  uint64_t frame;
  bool made_tail_call; /* If so, it returns when its callee does. */
  bool is_reopened;    /* Its fiber has been suspended since the call. */
} open_call;

struct fb_trace {
  fb_run_options options;
  fb_buffer selection;
  fb_path_pool paths;
  fb_run_list files;
  size_t next_file;
  fb_term_list terms;
  bool gave_event;

  const char *path; /* The path of the open file, or NULL if none is open. */
  fb_trace_file file;
  bool in_thread;
  bool lost_events;
  size_t next_event;
  uint64_t size;   /* The size of the next access, if its site does not give one. */
  uint64_t clock;  /* The last exact reading of the clock, or 0. */
  uint64_t wait;   /* The nanoseconds that the thread has since waited for a processor. */
  double overhead; /* The ticks that tracing and waiting have taken from the thread. */

  fb_buffer calls;
  fb_fiber_list fibers;
  /* These describe the events that are still to be handed out. First come returns, until only
   * `kept` calls are open. Then come the calls of `resuming`, or `waiting`, or else the accesses
   * from `next_access` to just before `accesses_end`. */
  size_t kept;
  size_t made; /* The returns from below this depth really happened; the others are implied. */
  fb_fiber *resuming;
  open_call waiting;
  const fb_trace_site *next_access, *accesses_end;
  fb_event event;
};

/* ---- Calls ---- */

static size_t depth_of(const fb_trace *trace) {
  return trace->calls.size / sizeof(open_call);
}

static open_call *call_at(const fb_trace *trace, size_t depth) {
  return (open_call *)trace->calls.bytes + depth - 1;
}

/* Returns the depth of the call stack without the frames below `frame`. */
static size_t depth_above(const fb_trace *trace, uint64_t frame) {
  size_t depth = depth_of(trace);
  while (depth && call_at(trace, depth)->frame < frame &&
         frame - call_at(trace, depth)->frame < LARGEST_STACK)
    depth--;
  return depth;
}

static void return_to(fb_trace *trace, size_t depth, size_t made) {
  while (depth && call_at(trace, depth)->made_tail_call)
    depth--;
  trace->kept = depth;
  trace->made = made;
}

static bool is_call_of(const open_call *call, const fb_trace_site *site, uint64_t frame) {
  return call->frame == frame && call->site->position == site->position;
}

/* Returns the depth of the call that an event at `site` belongs to, or 0. */
static size_t find_call(const fb_trace *trace, const fb_trace_site *site, uint64_t frame) {
  size_t depth = depth_above(trace, frame);
  for (int passed = 0; depth && passed < LONGEST_SEARCH; depth--, passed++)
    if (is_call_of(call_at(trace, depth), site, frame))
      return depth;
  return 0;
}

static void take_call(fb_trace *trace, const fb_trace_site *site, uint64_t frame) {
  size_t depth = depth_of(trace);
  trace->waiting = (open_call){.site = site, .frame = frame};
  if (site->kind == INSTR_SITE_TAIL_ENTRY && depth && call_at(trace, depth)->made_tail_call)
    return;
  trace->kept = depth_above(trace, frame + 1);
  trace->made = depth && call_at(trace, depth)->made_tail_call ? depth : 0;
}

static void take_exit(fb_trace *trace, const fb_trace_site *site, uint64_t frame) {
  size_t depth = find_call(trace, site, frame);
  if (!depth)
    return;
  bool by_tail_call = depth < depth_of(trace) && call_at(trace, depth_of(trace))->made_tail_call;
  if (site->kind != INSTR_SITE_RETURN) {
    call_at(trace, depth)->made_tail_call = site->kind == INSTR_SITE_TAIL_CALL;
    trace->kept = depth;
    trace->made = by_tail_call && site->kind == INSTR_SITE_TAIL_CALL ? depth_of(trace) : 0;
  } else if (depth > 1 && call_at(trace, depth - 1)->frame > frame &&
             call_at(trace, depth)->site->kind != INSTR_SITE_TAIL_ENTRY) {
    trace->kept = depth - 1;
    trace->made = by_tail_call ? depth_of(trace) : depth;
  } else {
    return_to(trace, depth - 1, by_tail_call ? depth_of(trace) : depth);
  }
}

/* ---- Fibers ---- */

static void switch_fibers(fb_trace *trace, fb_fiber *next) {
  fb_fibers_switch(&trace->fibers, &trace->calls, next);
  trace->resuming = next;
  return_to(trace, 0, 0);
}

/* Returns the suspended fiber that resumes at `site`, less the calls that it jumps out of. */
static fb_fiber *find_suspended(const fb_trace *trace, const fb_trace_site *site, uint64_t frame) {
  fb_fiber *fiber = fb_fibers_find(&trace->fibers, frame);
  for (size_t depth = fiber ? fiber->calls.size / sizeof(open_call) : 0; depth; depth--) {
    const open_call *call = (const open_call *)fiber->calls.bytes + depth - 1;
    if (is_call_of(call, site, frame)) {
      fiber->calls.size = depth * sizeof *call;
      return fiber;
    }
  }
  return NULL;
}

static void take_resumption(fb_trace *trace, const fb_trace_site *site, uint64_t frame) {
  fb_fiber *suspended = NULL;
  if (find_call(trace, site, frame)) {
    fb_fibers_mark(&trace->fibers, frame);
    take_exit(trace, site, frame);
  } else if ((suspended = find_suspended(trace, site, frame))) {
    switch_fibers(trace, suspended);
  }
}

static void take_suspension(fb_trace *trace, uint64_t frame) {
  fb_fibers_mark(&trace->fibers, frame);
  switch_fibers(trace, NULL);
}

/* Any fiber may have run while the trace was off. */
static void take_gap(fb_trace *trace) {
  fb_fibers_free(&trace->fibers);
  return_to(trace, 0, 0);
}

/* ---- Events ---- */

static uint64_t whole_nanoseconds(double time) {
  return time > 0 && time < 1e18 ? (uint64_t)time : 0;
}

/* A process that was killed early has no second clock reading, and is assumed to run at 3 GHz. */
static double nanoseconds_per_tick(const struct instr_trace_header *header) {
  const struct instr_moment *first = &header->first;
  const struct instr_moment *last = &header->last;
  return last->ticks > first->ticks && last->nanoseconds > first->nanoseconds
             ? (double)(last->nanoseconds - first->nanoseconds) /
                   (double)(last->ticks - first->ticks)
             : 1.0 / 3;
}

static void take_clock(fb_trace *trace, uint64_t value) {
  if (value & INSTR_WAITED) {
    trace->wait = value & ~INSTR_WAITED;
    return;
  }
  if (value & INSTR_SAMPLED) {
    uint64_t mask = (UINT64_C(1) << INSTR_SAMPLE_BITS) - 1;
    trace->event.is_sampled = true;
    trace->event.time_inside += (value & mask) * INSTR_SAMPLE_PERIOD;
    trace->event.time_outside += (value >> INSTR_SAMPLE_BITS & mask) * INSTR_SAMPLE_PERIOD;
    return;
  }
  /* Short waits go unnoticed at first, so a wait may exceed the interval that it comes with. */
  if (trace->wait && trace->clock && value > trace->clock) {
    double wait = (double)trace->wait / nanoseconds_per_tick(&trace->file.header);
    double interval = (double)(value - trace->clock);
    trace->overhead += wait < interval ? wait : interval;
  }
  trace->wait = 0;
  trace->clock = value;
  trace->overhead += (double)trace->file.header.clock_cost / INSTR_CLOCK_BATCH;
}

static void set_time(fb_trace *trace) {
  const fb_trace_file *file = &trace->file;
  const struct instr_moment *first = &file->header.first;
  double ticks = (double)(int64_t)((trace->clock ? trace->clock : file->first_tick) - first->ticks);
  if (!trace->clock && file->last_tick > file->first_tick)
    ticks += (double)(file->last_tick - file->first_tick) *
             (double)(trace->next_event * sizeof(struct instr_event)) / (double)file->events.size;
  double rate = nanoseconds_per_tick(&file->header);
  uint64_t time = first->nanoseconds + whole_nanoseconds(ticks * rate);
  trace->event.overhead = whole_nanoseconds(trace->overhead * rate);
  trace->event.nanoseconds = time > trace->event.nanoseconds ? time : trace->event.nanoseconds + 1;
}

static fb_problem take_event(fb_trace *trace, struct instr_event event) {
  if (event.site < INSTR_FIRST_SITE) {
    trace->lost_events |= event.site == INSTR_EVENT_EMPTY;
    if (event.site == INSTR_EVENT_SIZE)
      trace->size = event.value;
    else if (event.site == INSTR_EVENT_CLOCK)
      take_clock(trace, event.value);
    else if (event.site == INSTR_EVENT_GAP)
      take_gap(trace);
    return NULL;
  }
  fb_trace_site *site = fb_trace_file_site(&trace->file, event.site & ~INSTR_UNFINISHED);
  if (!site || (site->kind > INSTR_SITE_RESUME && site->kind != INSTR_SITE_SUSPEND))
    return "an event has no site";
  set_time(trace);
  if (site->kind == INSTR_SITE_ENTRY || site->kind == INSTR_SITE_TAIL_ENTRY) {
    take_call(trace, site, event.value);
  } else if (site->kind == INSTR_SITE_SUSPEND) {
    take_suspension(trace, event.value);
  } else if (site->kind == INSTR_SITE_RESUME) {
    take_resumption(trace, site, event.value);
  } else if (site->kind != INSTR_SITE_READ && site->kind != INSTR_SITE_WRITE) {
    take_exit(trace, site, event.value);
  } else {
    /* A tail call to untraced code has returned. */
    return_to(trace, depth_of(trace), depth_of(trace));
    trace->accesses_end = site + 1;
    while (site->base)
      site--;
    site->address = event.value;
    trace->next_access = site;
  }
  return NULL;
}

/* Fills in the event, and returns whether the caller should hand it out. */
static bool describe(fb_trace *trace, fb_event_kind kind, const fb_trace_site *site) {
  fb_event *event = &trace->event;
  *event = (fb_event){.kind = kind,
                      .process = trace->file.header.run.process,
                      .thread = trace->file.thread_id,
                      .position = site->position,
                      .image = site->image,
                      .nanoseconds = event->nanoseconds,
                      .is_time_exact = trace->clock != 0,
                      .overhead = event->overhead,
                      .is_sampled = event->is_sampled,
                      .time_inside = event->time_inside,
                      .time_outside = event->time_outside};
  return site->selected;
}

static bool describe_call(fb_trace *trace, fb_event_kind kind, const open_call *call) {
  return describe(trace, kind, call->site) && (!call->is_reopened || trace->options.follows_fibers);
}

static bool give_return(fb_trace *trace) {
  size_t depth = depth_of(trace);
  trace->calls.size -= sizeof(open_call);
  bool wanted = describe_call(trace, FB_EVENT_RETURN, call_at(trace, depth));
  trace->event.implied = depth > trace->made;
  return wanted;
}

static bool give_call(fb_trace *trace) {
  open_call call = trace->waiting;
  trace->waiting.site = NULL;
  fb_put_bytes(&trace->calls, &call, sizeof call);
  trace->kept = depth_of(trace);
  bool wanted = describe_call(trace, FB_EVENT_CALL, &call);
  trace->event.implied = call.is_reopened;
  return wanted;
}

static void reopen_call(fb_trace *trace) {
  fb_buffer *saved = &trace->resuming->calls;
  if (trace->calls.size < saved->size) {
    trace->waiting = ((const open_call *)saved->bytes)[depth_of(trace)];
    trace->waiting.is_reopened = true;
  } else {
    fb_buffer_free(saved);
    trace->resuming = NULL;
  }
}

static bool give_access(fb_trace *trace) {
  const fb_trace_site *site = trace->next_access++;
  bool wanted =
      describe(trace, site->kind == INSTR_SITE_READ ? FB_EVENT_READ : FB_EVENT_WRITE, site);
  trace->event.address = site->base ? site->base->address + (uint64_t)site->offset : site->address;
  trace->event.size = site->size ? site->size : trace->size;
  return wanted && trace->event.size;
}

/* ---- Threads and files ---- */

static void close_file(fb_trace *trace) {
  if (trace->path)
    close(trace->file.descriptor);
  trace->path = NULL;
  trace->resuming = NULL;
  fb_fibers_free(&trace->fibers);
  fb_trace_file_free(&trace->file);
}

static void try_terms(void *context, const struct instr_site_table *table, const char *image) {
  fb_trace *trace = context;
  fb_try_terms(&trace->terms, trace->file.header.selection, table, image);
  fb_try_terms(&trace->terms, (const char *)trace->selection.bytes, table, image);
}

static fb_problem open_file(fb_trace *trace, const fb_run *run) {
  int descriptor = -1;
  fb_problem problem = fb_file_open(run->path, &descriptor);
  if (problem)
    return problem;
  if (run->header.flags & INSTR_RUN_CUT)
    fb_warn_of_run(&trace->options, run->path,
                   "the trace stopped early, at its size limit or for want of space");
  trace->path = run->path;
  trace->lost_events = false;
  trace->file.on_module = try_terms;
  trace->file.context = trace;
  return fb_trace_file_load(&trace->file, descriptor, &trace->paths,
                            (const char *)trace->selection.bytes);
}

/* Warns of the terms that matched nothing. It runs after the last event, and then forgets the terms
 * so as to warn only once. */
static void warn_of_selections(fb_trace *trace) {
  if (!fb_warn_of_unmatched_terms(&trace->terms, &trace->options) && trace->terms.terms.size &&
      !trace->gave_event)
    fb_warn_of_run(&trace->options, "the selection", "matches no event");
  trace->terms.terms.size = 0;
}

static fb_problem read_more(fb_trace *trace) {
  trace->next_event = 0;
  uint64_t paused = trace->event.nanoseconds ? trace->file.last_tick : UINT64_MAX;
  fb_problem problem = fb_trace_file_read(&trace->file);
  /* Between two chunks, the thread was packing and writing the first. */
  if (trace->file.first_tick > paused)
    trace->overhead += (double)(trace->file.first_tick - paused);
  trace->in_thread = trace->file.events.size != 0;
  if (!trace->in_thread && trace->file.header.run.flags & (INSTR_RUN_ENDED | INSTR_RUN_CUT))
    return_to(trace, 0, 0);
  return problem;
}

static void start_thread(fb_trace *trace) {
  trace->calls.size = 0;
  trace->kept = 0;
  fb_fibers_free(&trace->fibers);
  trace->clock = 0;
  trace->overhead = 0;
  trace->event = (fb_event){0};
  trace->in_thread = fb_trace_file_next_thread(&trace->file);
  if (trace->in_thread)
    return;
  if (trace->lost_events)
    fb_warn_of_run(&trace->options, trace->path,
                   "a few events that a signal interrupted are missing");
  close_file(trace);
}

fb_status fb_trace_next(fb_trace *trace, const fb_event **event, fb_error *error) {
  fb_problem problem = NULL;
  *event = NULL;
  while (!problem && !*event) {
    const fb_buffer *events = &trace->file.events;
    if (trace->calls.failed || trace->fibers.failed)
      problem = fb_no_memory;
    else if (depth_of(trace) > trace->kept)
      *event = give_return(trace) ? &trace->event : NULL;
    else if (trace->waiting.site)
      *event = give_call(trace) ? &trace->event : NULL;
    else if (trace->resuming)
      reopen_call(trace);
    else if (trace->next_access != trace->accesses_end)
      *event = give_access(trace) ? &trace->event : NULL;
    else if (trace->next_event < events->size / sizeof(struct instr_event))
      problem = take_event(trace, ((const struct instr_event *)events->bytes)[trace->next_event++]);
    else if (trace->in_thread)
      problem = read_more(trace);
    else if (trace->path)
      start_thread(trace);
    else if (trace->next_file < fb_run_count(&trace->files))
      problem = open_file(trace, fb_run_at(&trace->files, trace->next_file++));
    else
      break;
  }
  if (*event)
    trace->gave_event = true;
  else if (!problem)
    warn_of_selections(trace);
  if (!problem)
    return FB_OK;
  trace->calls.size = 0;
  trace->in_thread = false;
  close_file(trace);
  return fb_report(error, fb_run_at(&trace->files, trace->next_file - 1)->path, problem);
}

static void add_to_run(void *run, const struct instr_site_table *table, const char *image) {
  fb_run_add_module(run, table, image);
}

static fb_problem survey_run(int descriptor, fb_run *run) {
  fb_path_pool paths = {0};
  fb_trace_file *file = calloc(1, sizeof *file);
  if (!file)
    return fb_no_memory;
  file->on_module = add_to_run;
  file->context = run;
  fb_problem problem = fb_trace_file_load(file, descriptor, &paths, "");
  fb_trace_file_free(file);
  free(file);
  fb_path_pool_free(&paths);
  return problem;
}

static const fb_run_kind trace_kind = {
    INSTR_TRACE_IDENT,
    INSTR_TRACE_SUFFIX,
    "not a trace",
    "the folder holds no trace; build with collect=memory-trace or collect=call-trace",
    survey_run,
    0};

static fb_status join_terms(fb_trace *trace, fb_error *error) {
  for (size_t i = 0; i < trace->options.select_count; i++) {
    const char *term = trace->options.select[i];
    char *place = (char *)fb_buffer_extend(&trace->selection, strlen(term) + 1);
    if (!place)
      break;
    const char *end = instr_copy_term(place, (struct instr_span){term, term + strlen(term)});
    if (!end) {
      fb_describe(error, term, "expected function=, file= or image=");
      return FB_ERR_FORMAT;
    }
    trace->selection.size = (size_t)(end - (const char *)trace->selection.bytes);
  }
  fb_put_bytes(&trace->selection, "", 1);
  return fb_report(error, "the selection", trace->selection.failed ? fb_no_memory : NULL);
}

fb_status fb_trace_open(const char *const *paths, size_t path_count, const fb_run_options *options,
                        fb_trace **out, fb_error *error) {
  *out = NULL;
  fb_trace *trace = calloc(1, sizeof *trace);
  if (!trace)
    return fb_report(error, path_count ? paths[0] : "", fb_no_memory);
  trace->options = fb_complete_options(options);
  fb_status status = join_terms(trace, error);
  if (status == FB_OK)
    status = fb_list_runs(&trace_kind, paths, path_count, &trace->options, &trace->files, error);
  if (status == FB_OK)
    *out = trace;
  else
    fb_trace_close(trace);
  return status;
}

void fb_trace_close(fb_trace *trace) {
  if (!trace)
    return;
  close_file(trace);
  fb_buffer_free(&trace->selection);
  fb_run_list_free(&trace->files);
  fb_term_list_free(&trace->terms);
  fb_buffer_free(&trace->calls);
  fb_path_pool_free(&trace->paths);
  free(trace);
}
