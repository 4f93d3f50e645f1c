/* Traces. A thread puts raw events in a small buffer, which is a mapped part of the file and so
 * outlives a crash. When that is full, the thread packs its events and appends them as a chunk. */
#include "image.h"
#include "text.h"
#include "trace_file.h"
#include "trace_pack.h"
#include "trace_select.h"
#include "trace_settings.h"

#include <instr/trace.h>
#include <pthread.h>
#include <sys/vfs.h>
#include <time.h>

enum {
  /* A buffer is due at three quarters of its size. The rest is for signal handlers: the code that
   * one has interrupted may have slots that it has yet to fill. */
  MOST_EVENTS = 16384,
  FEWEST_EVENTS = 256,
  HANDLER_EVENTS = 1024,
  /* Room for a last reservation, and for a gap or a clock reading beside it. */
  SPARE_EVENTS = 2 * INSTR_MAX_RESERVATION + 2,
  BUFFERS_PER_LIMIT = 8
};

struct thread {
  struct instr_trace_thread shared;
  struct thread *next;
  uintptr_t pointer;
  uint32_t id;
  uint32_t generation;
  bool paused; /* Its events are dropped, and `shared.cursor` means nothing. */
  struct instr_trace_extent *buffer; /* NULL until it has an event. */
  struct instr_event *mark;          /* The slots before this one are taken. */
  struct instr_event *counted;       /* Those before this one are deducted from `burst_left`. */
  struct instr_event *end;           /* Where the thread next needs attention. */
  int64_t burst_left;
  struct packer packer;
  struct instr_trace_extent chunk;
  uint8_t packed[MOST_EVENTS * INSTR_MAX_PACKED_EVENT + PACKING_SLACK];
};

static struct {
  bool started;
  bool failed;
  bool switched_by_program;
  atomic_bool recording;
  atomic_uint generation; /* Changes when the recording stops. */
  struct trace_settings settings;
  struct run_file file;
  struct instr_trace_header *header; /* NULL until the file is made. */
  uint64_t file_size;
  size_t buffer_events;
  uint32_t site_count;
  uint32_t thread_count;
  struct instr_site_module *modules;
  struct thread *threads;
} trace;

static struct instr_event dropped[INSTR_MAX_RESERVATION];

/* ---- The switch. These need the lock. ---- */

/* After the switches lies what each would be if the trace were on. */
static void set_switches(const struct instr_site_module *module) {
  uint32_t count = module->table->function_count;
  bool on = trace.recording;
  for (uint32_t i = 0; i < count; i++)
    module->switches[i] = on ? module->switches[count + i] : 0;
}

static void set_recording(bool on) {
  if (trace.recording == on || (on && trace.failed))
    return;
  trace.recording = on;
  if (!on) {
    trace.generation++;
    for (struct thread *thread = trace.threads; thread; thread = thread->next)
      __atomic_store_n(&thread->shared.limit, 0, __ATOMIC_RELAXED);
  }
  for (const struct instr_site_module *module = trace.modules; module; module = module->next)
    set_switches(module);
}

static void give_up(int error) {
  if (trace.failed)
    return;
  set_recording(false);
  trace.failed = true;
  if (trace.header)
    trace.header->run.flags |= INSTR_RUN_CUT;
  if (error != -EOVERFLOW) {
    run_file_warn(&trace.file, "the trace", error);
    return;
  }
  print_warning((const char *[]){"the trace stopped at its size limit: ", trace.file.path,
                                 "; INSTR_TRACE_LIMIT sets it, up to half of the free space",
                                 NULL});
}

/* ---- The file. These need the lock. ---- */

static struct instr_moment now(void) {
  struct timespec time = {0, 0};
  SYS(clock_gettime, CLOCK_MONOTONIC, &time);
  return (struct instr_moment){__builtin_ia32_rdtsc(),
                               (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec};
}

static uint64_t padded(uint64_t size) {
  return (size + 7) & ~UINT64_C(7);
}

static bool has_room(uint64_t extent_size) {
  return trace.file_size + sizeof(struct instr_trace_extent) + padded(extent_size) <=
         trace.settings.limit;
}

static void respect_free_space(int fd) {
  struct statfs disk = {0};
#ifdef __x86_64__
  long error = SYS(fstatfs, fd, &disk);
#else
  long error = SYS(fstatfs64, fd, sizeof disk, &disk);
#endif
  uint64_t half = (uint64_t)disk.f_bavail * (uint64_t)disk.f_bsize / 2;
  if (!error && disk.f_blocks && half < trace.settings.limit)
    trace.settings.limit = half;
}

static int write_module(int fd, const struct instr_site_module *module) {
  const char *image = image_path(module);
  uint32_t table_size = (uint32_t)instr_site_table_size(module->table);
  struct instr_trace_extent extent = {.kind = INSTR_TRACE_MODULE,
                                      .size = table_size + (uint32_t)string_length(image) + 1,
                                      .number = (uint32_t)module->first_site};
  if (!has_room(extent.size))
    return -EOVERFLOW;
  uint64_t body = trace.file_size + sizeof extent;
  int error = sys_write_at(fd, &extent, sizeof extent, trace.file_size);
  if (!error)
    error = sys_write_at(fd, module->table, table_size, body);
  if (!error)
    error = sys_write_at(fd, image, extent.size - table_size, body + table_size);
  trace.file_size = body + padded(extent.size);
  return error;
}

static int start_file(int fd) {
  respect_free_space(fd);
  void *mapping = NULL;
  int error = run_file_extend(fd, sizeof(struct instr_run_header),
                              INSTR_TRACE_HEADER_SIZE - sizeof(struct instr_run_header));
  if (!error)
    error =
        sys_map_file(fd, 0, INSTR_TRACE_HEADER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, &mapping);
  if (error)
    return error;
  trace.header = mapping;
  trace.header->first = trace.header->last = now();
  bytes_copy(trace.header->selection, trace.settings.selection, INSTR_SELECTION_SIZE);
  trace.file_size = INSTR_TRACE_HEADER_SIZE;
  for (const struct instr_site_module *module = trace.modules; module && !error;
       module = module->next)
    error = write_module(fd, module);
  return error;
}

/* Runs `job` on the file, which is made if need be. Returns false if the trace has failed. */
static bool with_file(int (*job)(int fd, void *subject), void *subject) {
  if (trace.failed)
    return false;
  int fd = trace.header ? run_file_open(&trace.file)
                        : run_file_create(&trace.file, INSTR_TRACE_IDENT, INSTR_TRACE_SUFFIX);
  int error = fd < 0 ? fd : 0;
  if (!error && !trace.header)
    error = start_file(fd);
  if (!error && job)
    error = job(fd, subject);
  if (fd >= 0)
    sys_close(fd);
  if (error)
    give_up(error);
  return !error;
}

static int add_module(int fd, void *module) {
  return write_module(fd, module);
}

static struct instr_event *events_of(const struct thread *thread) {
  return (struct instr_event *)(thread->buffer + 1);
}

static size_t buffer_size(void) {
  return trace.buffer_events * sizeof(struct instr_event);
}

static void name_buffer(struct thread *thread) {
  thread->buffer->thread = ++trace.thread_count;
  thread->buffer->thread_id = thread->id;
  thread->buffer->number = 0;
  thread->buffer->first_tick = __builtin_ia32_rdtsc();
  thread->mark = thread->counted = events_of(thread);
}

static int add_buffer(int fd, void *subject) {
  struct thread *thread = subject;
  struct instr_trace_extent extent = {.kind = INSTR_TRACE_BUFFER, .size = (uint32_t)buffer_size()};
  if (!has_room(extent.size))
    return -EOVERFLOW;
  uint64_t offset = trace.file_size;
  size_t lead = (size_t)(offset & (PAGE - 1));
  void *mapping = NULL;
  int error = sys_write_at(fd, &extent, sizeof extent, offset);
  if (!error)
    error = run_file_extend(fd, offset + sizeof extent, extent.size);
  if (!error)
    error = sys_map_file(fd, offset - lead, lead + sizeof extent + extent.size,
                         PROT_READ | PROT_WRITE, MAP_SHARED, &mapping);
  if (error)
    return error;
  trace.file_size += sizeof extent + padded(extent.size);
  thread->buffer = (struct instr_trace_extent *)((char *)mapping + lead);
  name_buffer(thread);
  return 0;
}

static int add_chunk(int fd, void *subject) {
  const struct instr_trace_extent *chunk = subject;
  if (!has_room(chunk->size))
    return -EOVERFLOW;
  int error = sys_write_at(fd, chunk, sizeof *chunk + chunk->size, trace.file_size);
  trace.file_size += sizeof *chunk + padded(chunk->size);
  trace.header->last = now();
  return error;
}

/* ---- Threads. Signals are blocked in these. ---- */

static bool locked_with_file(int (*job)(int fd, void *subject), void *subject) {
  uint64_t signals = runtime_lock(&this_process);
  bool done = with_file(job, subject);
  process_unlock(&this_process, signals);
  return done;
}

static void clear_bytes(void *bytes, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(bytes), "+c"(size) : "a"(0) : "memory");
}

static bool flush(struct thread *thread) {
  struct instr_trace_extent *buffer = thread->buffer;
  size_t count = (size_t)(thread->mark - events_of(thread));
  uint8_t *end = pack_events(&thread->packer, events_of(thread), count, thread->packed);
  thread->chunk = *buffer;
  thread->chunk.kind = INSTR_TRACE_CHUNK;
  thread->chunk.size = (uint32_t)(end - thread->packed);
  thread->chunk.number = (uint32_t)count;
  thread->chunk.last_tick = __builtin_ia32_rdtsc();
  if (!locked_with_file(add_chunk, &thread->chunk))
    return false;
  clear_bytes(events_of(thread), count * sizeof(struct instr_event));
  buffer->number++;
  buffer->first_tick = __builtin_ia32_rdtsc();
  thread->mark = thread->counted = events_of(thread);
  return true;
}

/* Finds how far the thread has got. `refused` slots at the cursor's end were not given out. A
 * handler that came in between has moved the cursor, so the slots themselves have the last word. */
static void settle(struct thread *thread, size_t refused) {
  struct instr_event *last = events_of(thread) + trace.buffer_events - 1;
  struct instr_event *reached = pointer_to((uintptr_t)thread->shared.cursor);
  if (reached > last)
    reached = last;
  for (; refused && reached > thread->mark && !reached[-1].site; refused--)
    reached--;
  thread->mark = reached;
  thread->burst_left -= thread->mark - thread->counted;
  thread->counted = thread->mark;
}

static void pause_thread(struct thread *thread) {
  thread->shared.limit = 0;
  thread->paused = true;
  if (thread->mark < events_of(thread) + trace.buffer_events)
    (thread->mark++)->site = INSTR_EVENT_GAP;
  thread->counted = thread->mark;
}

/* Its thread has ended, as another now has its thread pointer. */
static void recycle(struct thread *thread) {
  if (!thread->buffer)
    return;
  if (!thread->paused) {
    settle(thread, 0);
    pause_thread(thread);
  }
  if (!flush(thread))
    return;
  clear_bytes(&thread->packer, sizeof thread->packer);
  uint64_t signals = runtime_lock(&this_process);
  name_buffer(thread);
  process_unlock(&this_process, signals);
}

static struct thread *find_or_add_thread(void) {
  uint64_t signals = runtime_lock(&this_process);
  uintptr_t pointer = sys_thread_pointer();
  struct thread *thread = trace.threads;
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
    give_up(-ENOMEM);
  process_unlock(&this_process, signals);
  return thread;
}

static struct thread *attach(void) {
  struct thread *thread = find_or_add_thread();
  uint32_t id = (uint32_t)SYS(gettid);
  if (thread && thread->id != id) {
    thread->id = id;
    recycle(thread);
    thread->shared.skip = trace.settings.skip;
    thread->shared.tail_callee = 0;
  }
  return thread;
}

static bool is_wanted(const struct thread *thread) {
  return trace.recording && thread->shared.skip <= 0;
}

static bool has_unfilled_slot(const struct thread *thread, const struct instr_event *due) {
  size_t reach =
      trace.buffer_events / 4 < HANDLER_EVENTS ? trace.buffer_events / 4 : HANDLER_EVENTS;
  for (const struct instr_event *event = due - reach; event < thread->mark; event++)
    if (!event->site || event->site & INSTR_UNFINISHED)
      return true;
  return false;
}

/* Sets `end`, after a flush if one is due. */
static bool make_room(struct thread *thread) {
  if (!thread->buffer && !locked_with_file(add_buffer, thread))
    return false;
  struct instr_event *due = events_of(thread) + trace.buffer_events / 4 * 3;
  struct instr_event *full = events_of(thread) + trace.buffer_events - SPARE_EVENTS;
  thread->end = due;
  if (thread->mark >= due && thread->mark < full && has_unfilled_slot(thread, due))
    thread->end = full - thread->mark > FEWEST_EVENTS ? thread->mark + FEWEST_EVENTS : full;
  else if (thread->mark >= due && !flush(thread))
    return false;
  if (thread->end - thread->mark > thread->burst_left)
    thread->end = thread->mark + thread->burst_left;
  return true;
}

static struct instr_event *read_clock(struct instr_event *slot) {
  slot->value = __builtin_ia32_rdtsc();
  slot->site = INSTR_EVENT_CLOCK;
  return slot + 1;
}

static struct instr_event *reserve_slowly(struct thread *thread, size_t count) {
  uint32_t generation = trace.generation;
  if (!thread->paused) {
    settle(thread, count);
    if (thread->burst_left <= 0)
      thread->shared.skip = trace.settings.burst_gap;
    if (thread->burst_left <= 0 || thread->generation != generation)
      pause_thread(thread);
  }
  if (thread->paused)
    thread->burst_left = trace.settings.burst_events;
  thread->paused = !is_wanted(thread) || !make_room(thread);
  if (thread->paused)
    return dropped;
  thread->generation = generation;
  struct instr_event *slots = trace.settings.exact_clock ? read_clock(thread->mark) : thread->mark;
  thread->mark = slots + count;
  thread->shared.cursor = (uintptr_t)thread->mark;
  /* Either this sees another thread's stop, or that thread's 0 comes after this limit. */
  __atomic_store_n(&thread->shared.limit, trace.settings.exact_clock ? 0 : (uintptr_t)thread->end,
                   __ATOMIC_SEQ_CST);
  if (trace.generation != generation)
    thread->shared.limit = 0;
  return slots;
}

/* With an exact clock every reservation is refused, and most can do without system calls. */
static struct instr_event *reserve_with_clock(struct thread *thread, size_t count) {
  struct instr_event *slots = thread->mark;
  if (thread->paused || thread->generation != trace.generation || slots >= thread->end ||
      !__atomic_compare_exchange_n(&thread->mark, &slots, slots + 1 + count, false,
                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return NULL;
  thread->shared.cursor = (uintptr_t)thread->mark;
  return read_clock(slots);
}

EXPORT struct instr_event *__instr_trace_reserve(struct instr_trace_thread **own, size_t count) {
  struct thread *thread = (*own)->attached ? (struct thread *)*own : NULL;
  if (thread ? thread->paused && !is_wanted(thread) : !trace.recording)
    return dropped;
  struct instr_event *slots =
      thread && trace.settings.exact_clock ? reserve_with_clock(thread, count) : NULL;
  if (slots)
    return slots;
  uint64_t signals = sys_block_signals();
  slots = dropped;
  if ((uint32_t)SYS(getpid) != trace.file.process) {
    /* A child of vfork or of a bare fork, which must leave its parent's file alone. */
    if (thread)
      thread->shared.cursor -= count * sizeof *slots;
  } else if (thread) {
    slots = reserve_slowly(thread, count);
  } else if ((thread = attach())) {
    *own = &thread->shared;
    thread->shared.cursor += count * sizeof *slots;
    slots = reserve_slowly(thread, count);
  }
  sys_restore_signals(signals);
  return slots;
}

/* ---- The process ---- */

/* The child gets a file of its own when it first has an event. Its buffers' addresses stay valid,
 * since a handler may have forked between a reservation and its use. */
static void leave_parent_trace(void) {
  uint64_t signals = runtime_lock(&this_process);
  for (struct thread *thread = trace.threads; thread; thread = thread->next) {
    size_t lead = (uintptr_t)thread->buffer % PAGE;
    if (thread->buffer)
      sys_map_zeros((char *)thread->buffer - lead, lead + sizeof *thread->buffer + buffer_size());
    thread->buffer = NULL;
    thread->paused = true;
    thread->shared.limit = 0;
    thread->id = thread->pointer == sys_thread_pointer() ? (uint32_t)SYS(gettid) : 0;
    clear_bytes(&thread->packer, sizeof thread->packer);
  }
  sys_unmap(trace.header, INSTR_TRACE_HEADER_SIZE);
  trace.header = NULL;
  trace.file.process = (uint32_t)SYS(getpid);
  process_unlock(&this_process, signals);
}

static void start(const struct instr_site_module *module) {
  trace.started = true;
  trace_settings_read(&trace.settings);
  packing_start();
  run_file_choose_folder(&trace.file, module);
  trace.site_count = INSTR_FIRST_SITE;
  trace.buffer_events = MOST_EVENTS;
  while (trace.buffer_events > FEWEST_EVENTS &&
         buffer_size() * BUFFERS_PER_LIMIT > trace.settings.limit)
    trace.buffer_events /= 2;
  if (!trace.switched_by_program)
    trace.recording = !trace.settings.starts_off;
  with_file(NULL, NULL);
}

static void select_functions(const struct instr_site_module *module) {
  const struct instr_site_table *table = module->table;
  uint8_t *selected = module->switches + table->function_count;
  if (!trace.settings.selection[0]) {
    for (uint32_t i = 0; i < table->function_count; i++)
      selected[i] = 1;
    return;
  }
  const char *image = image_path(module);
  for (uint32_t i = 0; i < table->site_count; i++) {
    const struct instr_site *site = &instr_sites(table)[i];
    if (!selected[site->function])
      selected[site->function] = instr_selects(trace.settings.selection, table, site, image);
  }
}

EXPORT void __instr_trace_register(struct instr_site_module *module) {
  int saved_errno = errno;
  runtime_start();
  uint64_t signals = runtime_lock(&this_process);
  bool first = !trace.started;
  if (first)
    start(module);
  module->first_site = trace.site_count;
  trace.site_count += module->table->site_count;
  if (trace.header && with_file(add_module, module))
    trace.header->run.flags &= ~(uint32_t)INSTR_RUN_ENDED;
  module->next = trace.modules;
  trace.modules = module;
  select_functions(module);
  set_switches(module);
  process_unlock(&this_process, signals);
  if (first && pthread_atfork(NULL, NULL, leave_parent_trace) != 0)
    print_warning((const char *[]){"out of memory; forked children will disturb the trace", NULL});
  errno = saved_errno;
}

/* Runs at dlclose and at exit. After the latter, the module's code goes on being traced. */
EXPORT void __instr_trace_unregister(struct instr_site_module *module) {
  uint64_t signals = runtime_lock(&this_process);
  struct instr_site_module **link = &trace.modules;
  while (*link && *link != module)
    link = &(*link)->next;
  if (*link)
    *link = module->next;
  if (!trace.modules && trace.header && (uint32_t)SYS(getpid) == trace.file.process) {
    trace.header->last = now();
    trace.header->run.flags |= INSTR_RUN_ENDED;
  }
  process_unlock(&this_process, signals);
}

static void switch_trace(bool on) {
  if (!this_process.page) {
    trace.switched_by_program = true;
    trace.recording = on;
    return;
  }
  uint64_t signals = runtime_lock(&this_process);
  trace.switched_by_program = true;
  set_recording(on);
  process_unlock(&this_process, signals);
}

EXPORT void instr_trace_start(void) {
  switch_trace(true);
}

EXPORT void instr_trace_stop(void) {
  switch_trace(false);
}
