#include "trace/write.h"

#include "os/strings.h"
#include "trace/overhead.h"
#include "trace/switch.h"

#include <sys/vfs.h>
#include <time.h>

static struct instr_moment now(void) {
  struct timespec time = sys_time(CLOCK_MONOTONIC);
  return (struct instr_moment){arch_ticks(),
                               (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec};
}

void trace_note_time(void) {
  struct instr_moment moment = now();
  if (moment.nanoseconds)
    trace.header->last = moment;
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
  long error = SYS(fstatfs64, fd, ARCH_STATFS_RESULT(&disk));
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
  int error = sys_allocate(fd, sizeof(struct instr_run_header),
                           INSTR_TRACE_HEADER_SIZE - sizeof(struct instr_run_header));
  if (!error)
    error =
        sys_map_file(fd, 0, INSTR_TRACE_HEADER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, &mapping);
  if (error)
    return error;
  trace.header = mapping;
  trace.header->clock_cost = trace.settings.exact_clock ? measure_clock_cost() : 0;
  trace.header->first = trace.header->last = now();
  bytes_copy(trace.header->selection, trace.settings.selection, INSTR_SELECTION_SIZE);
  trace.file_size = INSTR_TRACE_HEADER_SIZE;
  for (const struct instr_site_module *module = trace.modules; module && !error;
       module = module->next)
    error = write_module(fd, module);
  return error;
}

bool trace_with_file(int (*job)(int fd, void *subject), void *subject) {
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
    trace_give_up(error);
  return !error;
}

int trace_add_module(int fd, void *module) {
  return write_module(fd, module);
}

void trace_name_buffer(struct trace_thread *thread) {
  thread->buffer->thread = ++trace.thread_count;
  thread->buffer->thread_id = thread->id;
  thread->buffer->number = 0;
  thread->buffer->first_tick = arch_ticks();
  thread->mark = thread->counted = events_of(thread);
}

/* A low limit on the file's size must leave room for several threads, and for their chunks. */
static size_t choose_capacity(void) {
  enum { BUFFERS_PER_LIMIT = 8 };
  uint64_t affordable = trace.settings.limit / BUFFERS_PER_LIMIT / sizeof(struct instr_event);
  if (trace.thread_count < LARGE_BUFFERS && affordable / LARGE_BUFFERS >= MOST_EVENTS)
    return MOST_EVENTS;
  size_t capacity = USUAL_EVENTS;
  while (capacity > FEWEST_EVENTS && capacity > affordable)
    capacity /= 2;
  return capacity;
}

int trace_add_buffer(int fd, void *subject) {
  struct trace_thread *thread = subject;
  thread->capacity = choose_capacity();
  struct instr_trace_extent extent = {.kind = INSTR_TRACE_BUFFER,
                                      .size = (uint32_t)buffer_size(thread)};
  if (!has_room(extent.size))
    return -EOVERFLOW;
  uint64_t offset = trace.file_size;
  size_t lead = (size_t)(offset & (PAGE - 1));
  void *mapping = NULL;
  int error = sys_write_at(fd, &extent, sizeof extent, offset);
  if (!error)
    error = sys_allocate(fd, offset + sizeof extent, extent.size);
  if (!error)
    error = sys_map_file(fd, offset - lead, lead + sizeof extent + extent.size,
                         PROT_READ | PROT_WRITE, MAP_SHARED, &mapping);
  if (error)
    return error;
  trace.file_size += sizeof extent + padded(extent.size);
  thread->buffer = (struct instr_trace_extent *)((char *)mapping + lead);
  trace_name_buffer(thread);
  return 0;
}

int trace_add_chunk(int fd, void *subject) {
  const struct instr_trace_extent *chunk = subject;
  if (!has_room(chunk->size))
    return -EOVERFLOW;
  int error = sys_write_at(fd, chunk, sizeof *chunk + chunk->size, trace.file_size);
  trace.file_size += sizeof *chunk + padded(chunk->size);
  trace_note_time();
  return error;
}
