/* A thread puts raw events in a small buffer, which is a mapped part of the file and so outlives a
 * crash. When that is full, the thread packs its events and appends them as a chunk.
 *
 * Signals are blocked in reserve_slowly and all that precedes it. */
#include "core/fork.h"
#include "os/strings.h"
#include "trace/overhead.h"
#include "trace/switch.h"
#include "trace/write.h"

enum {
  /* A buffer is due for a flush when it is three quarters full. The rest is for signal handlers,
   * which cannot flush while the code that they interrupted has reserved slots that it has yet to
   * fill. */
  HANDLER_EVENTS = 1024,
  /* Room for a last reservation, and for a gap, samples, a wait and a clock reading beside it. */
  SPARE_EVENTS = 2 * INSTR_MAX_RESERVATION + 4,
  /* After this many ticks without an event, it is worth asking whether the thread was preempted. */
  LONG_INTERVAL = 1 << 19
};

static struct instr_event dropped[INSTR_MAX_RESERVATION];

static bool locked_with_file(int (*job)(int fd, void *subject), void *subject) {
  uint64_t signals = runtime_lock();
  bool done = trace_with_file(job, subject);
  process_unlock(signals);
  return done;
}

/* Returns the ticks. With an exact clock, it also brings `queued` up to that same moment, and tries
 * again if the thread was preempted between the two readings. */
static uint64_t read_clocks(struct trace_thread *thread) {
  enum { MOST_TRIES = 3 };
  uint64_t ticks = arch_ticks();
  for (int i = 0; trace.settings.exact_clock && i < MOST_TRIES; i++) {
    uint64_t before = ticks;
    uint64_t queued = time_in_run_queue();
    if (queued > thread->queued)
      thread->queued = queued;
    ticks = arch_ticks();
    if (ticks - before <= LONG_INTERVAL)
      break;
  }
  return ticks;
}

static bool flush(struct trace_thread *thread) {
  struct instr_trace_extent *buffer = thread->buffer;
  size_t count = (size_t)(thread->mark - events_of(thread));
  thread->chunk = *buffer;
  thread->chunk.last_tick = read_clocks(thread);
  uint64_t queued = thread->queued;
  uint8_t *end = pack_events(&thread->packer, events_of(thread), count, thread->packed);
  thread->chunk.kind = INSTR_TRACE_CHUNK;
  thread->chunk.size = (uint32_t)(end - thread->packed);
  thread->chunk.number = (uint32_t)count;
  if (!locked_with_file(trace_add_chunk, &thread->chunk))
    return false;
  bytes_clear(events_of(thread), count * sizeof(struct instr_event));
  buffer->number++;
  buffer->first_tick = read_clocks(thread);
  /* Readers take off the whole flush, so a wait within it must not count again. */
  thread->queued_before += thread->queued - queued;
  thread->mark = thread->counted = events_of(thread);
  return true;
}

/* Sets `mark` from the thread's cursor. The last `refused` slots before the cursor were asked for
 * but not given out. A signal handler may have moved the cursor since, so a slot counts as refused
 * only if it is empty. */
static void settle(struct trace_thread *thread, size_t refused) {
  struct instr_event *last = events_of(thread) + thread->capacity - 1;
  struct instr_event *reached = pointer_to((uintptr_t)thread->shared.cursor);
  if (reached > last)
    reached = last;
  for (; refused && reached > thread->mark && !reached[-1].site; refused--)
    reached--;
  thread->mark = reached;
  thread->burst_left -= thread->mark - thread->counted;
  thread->counted = thread->mark;
}

static void pause_thread(struct trace_thread *thread) {
  thread->shared.limit = 0;
  thread->paused = true;
  if (thread->mark < events_of(thread) + thread->capacity)
    (thread->mark++)->site = INSTR_EVENT_GAP;
  thread->counted = thread->mark;
}

/* Prepares the state of an ended thread for the new thread that has its thread pointer. */
static void recycle(struct trace_thread *thread) {
  if (!thread->buffer)
    return;
  if (!thread->paused) {
    settle(thread, 0);
    pause_thread(thread);
  }
  if (!flush(thread))
    return;
  bytes_clear(&thread->packer, sizeof thread->packer);
  uint64_t signals = runtime_lock();
  trace_name_buffer(thread);
  process_unlock(signals);
}

static struct trace_thread *find_or_add_thread(void) {
  uint64_t signals = runtime_lock();
  uintptr_t pointer = arch_thread_pointer();
  struct trace_thread *thread = trace.threads;
  while (thread && thread->pointer != pointer)
    thread = thread->next;
  if (!thread && (thread = sys_map_zeros(NULL, sizeof *thread))) {
    thread->shared.attached = true;
    thread->pointer = pointer;
    thread->paused = true;
    thread->next = trace.threads;
    trace.threads = thread;
  }
  if (!thread)
    trace_give_up(-ENOMEM);
  process_unlock(signals);
  return thread;
}

static struct trace_thread *attach(void) {
  struct trace_thread *thread = find_or_add_thread();
  uint32_t id = (uint32_t)SYS(gettid);
  if (thread && thread->id != id) {
    thread->id = id;
    recycle(thread);
    thread->shared.skip = trace.settings.skip;
    thread->shared.tail_callee = 0;
    thread->queued = thread->queued_before = 0;
  }
  return thread;
}

static bool is_wanted(const struct trace_thread *thread) {
  return trace.recording && thread->shared.skip <= 0;
}

static bool has_unfilled_slot(const struct trace_thread *thread, const struct instr_event *due) {
  size_t reach = thread->capacity / 4 < HANDLER_EVENTS ? thread->capacity / 4 : HANDLER_EVENTS;
  for (const struct instr_event *event = due - reach; event < thread->mark; event++)
    if (!event->site || event->site & INSTR_UNFINISHED)
      return true;
  return false;
}

/* Sets `end`, after a flush if one is due. */
static bool make_room(struct trace_thread *thread) {
  if (!thread->buffer && !locked_with_file(trace_add_buffer, thread))
    return false;
  if (trace.settings.samples && thread->sampled_id != thread->id) {
    thread->sampled_id = thread->id;
    thread->ring = sampler_start(&thread->sampler);
  }
  struct instr_event *due = events_of(thread) + thread->capacity / 4 * 3;
  struct instr_event *full = events_of(thread) + thread->capacity - SPARE_EVENTS;
  thread->end = due;
  if (thread->mark >= due && thread->mark < full && has_unfilled_slot(thread, due))
    thread->end = full - thread->mark > FEWEST_EVENTS ? thread->mark + FEWEST_EVENTS : full;
  else if (thread->mark >= due && !flush(thread))
    return false;
  if (thread->end - thread->mark > thread->burst_left)
    thread->end = thread->mark + thread->burst_left;
  return true;
}

__attribute__((always_inline)) static inline struct instr_event *
add_clock_event(struct instr_event *slot, uint64_t value) {
  slot->value = value;
  slot->site = INSTR_EVENT_CLOCK;
  return slot + 1;
}

static struct instr_event *add_clock_events(struct trace_thread *thread, struct instr_event *slot,
                                            uint64_t samples) {
  thread->last_ticks = read_clocks(thread);
  if (thread->sampler && thread->sampler->ring) {
    slot = add_clock_event(slot, samples | INSTR_SAMPLED);
    thread->counted++;
  }
  if (thread->queued > thread->queued_before) {
    slot = add_clock_event(slot, (thread->queued - thread->queued_before) | INSTR_WAITED);
    thread->queued_before = thread->queued;
    thread->counted++; /* How busy the machine is must not change the length of a burst. */
  }
  return add_clock_event(slot, thread->last_ticks);
}

static struct instr_event *reserve_slowly(struct trace_thread *thread, size_t count,
                                          uint64_t samples) {
  uint32_t generation = trace.generation;
  if (!thread->paused) {
    settle(thread, count);
    if (thread->burst_left <= 0)
      thread->shared.skip = trace.settings.burst_gap;
    if (thread->burst_left <= 0 || thread->generation != generation)
      pause_thread(thread);
  }
  if (thread->paused) {
    thread->burst_left = trace.settings.burst_events;
    samples = 0;
  }
  thread->paused = !is_wanted(thread) || !make_room(thread);
  if (thread->paused)
    return dropped;
  thread->generation = generation;
  struct instr_event *slots =
      trace.settings.exact_clock ? add_clock_events(thread, thread->mark, samples) : thread->mark;
  thread->mark = slots + count;
  thread->shared.cursor = (uintptr_t)thread->mark;
  /* Another thread may be stopping the trace. Either the test below sees its new generation, or its
   * store of 0 comes after this store. */
  __atomic_store_n(&thread->shared.limit, trace.settings.exact_clock ? 0 : (uintptr_t)thread->end,
                   __ATOMIC_SEQ_CST);
  if (trace.generation != generation)
    thread->shared.limit = 0;
  return slots;
}

/* With an exact clock, the limit is 0 so that every reservation comes to the runtime. This serves
 * most of them without a system call. */
__attribute__((always_inline)) static inline struct instr_event *
reserve_with_clock(struct trace_thread *thread, size_t count, uint64_t samples) {
  uint64_t ticks = arch_ticks();
  struct instr_event *slots = thread->mark;
  if (thread->paused || thread->generation != trace.generation || slots >= thread->end ||
      ticks - thread->last_ticks > LONG_INTERVAL ||
      !__atomic_compare_exchange_n(&thread->mark, &slots, slots + 1 + (samples != 0) + count, false,
                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return NULL;
  thread->shared.cursor = (uintptr_t)thread->mark;
  if (samples) {
    slots = add_clock_event(slots, samples);
    thread->counted++;
  }
  return add_clock_event(slots, thread->last_ticks = ticks);
}

/* Whether traced code has reserved the slots at `seen` after all: a signal handler came just after
 * it had moved the cursor, and took those that follow. One that came just before has filled them.
 */
__attribute__((always_inline)) static inline bool are_reserved(const struct trace_thread *thread,
                                                               uintptr_t seen, size_t count) {
  if (seen >= thread->shared.limit || seen < (uintptr_t)events_of(thread) ||
      seen + count * sizeof(struct instr_event) > thread->shared.cursor)
    return false;
  const struct instr_event *slots = pointer_to(seen);
  while (count && !slots[count - 1].site)
    count--;
  return !count;
}

/* `seen` is the value of the cursor that traced code read. */
__attribute__((always_inline)) static inline struct instr_event *
reserve(struct instr_trace_thread **own, size_t count, uintptr_t seen, struct event_origin origin) {
  struct trace_thread *thread = (*own)->attached ? (struct trace_thread *)*own : NULL;
  if (thread && are_reserved(thread, seen, count))
    return pointer_to(seen);
  if (thread ? thread->paused && !is_wanted(thread) : !trace.recording)
    return dropped;
  uint64_t samples = thread ? sampler_poll(thread->sampler, origin) : 0;
  struct instr_event *slots =
      thread && trace.settings.exact_clock ? reserve_with_clock(thread, count, samples) : NULL;
  if (slots)
    return slots;
  uint64_t signals = sys_block_signals();
  slots = dropped;
  if (!run_file_is_own(&trace.file)) {
    /* A child of vfork or of a bare fork, which must leave its parent's file alone. */
    if (thread)
      thread->shared.cursor -= count * sizeof *slots;
  } else if (thread) {
    slots = reserve_slowly(thread, count, samples);
  } else if ((thread = attach())) {
    *own = &thread->shared;
    thread->shared.cursor += count * sizeof *slots;
    slots = reserve_slowly(thread, count, 0);
  }
  sys_restore_signals(signals);
  if (thread)
    sampler_skip(thread->sampler);
  return slots;
}

EXPORT RECORDING_CODE struct instr_event *__instr_trace_reserve(struct instr_trace_thread **own,
                                                                size_t count, uintptr_t seen) {
  return reserve(own, count, seen,
                 (struct event_origin){(uintptr_t)__builtin_return_address(0), 0, 0});
}

/* Reserves the slot for the entry of `function`, whose traced code is in `copy`. */
EXPORT RECORDING_CODE struct instr_event *__instr_trace_enter(struct instr_trace_thread **own,
                                                              uintptr_t seen, uintptr_t function,
                                                              uintptr_t copy) {
  return reserve(own, 1, seen,
                 (struct event_origin){(uintptr_t)__builtin_return_address(0), function, copy});
}
