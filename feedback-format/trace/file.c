#include "trace/file.h"

#include "abi/trace_select.h"
#include "support/count.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  uint32_t first_site;
  uint32_t site_count;
  fb_trace_site *sites;
} module;

typedef struct {
  struct instr_trace_extent head;
  uint64_t offset; /* The offset of the data after the extent's header. */
} extent;

static fb_problem load_module(fb_trace_file *file, const extent *place, fb_path_pool *paths,
                              const char *selection) {
  fb_buffer *bytes = &file->packed;
  fb_problem problem =
      fb_file_read_buffer(file->descriptor, place->offset, place->head.size, bytes);
  const struct instr_site_table *table = (const struct instr_site_table *)bytes->bytes;
  if (problem || (problem = fb_check_site_table(table, bytes->size)))
    return problem;
  if (instr_site_table_size(table) == bytes->size || bytes->bytes[bytes->size - 1])
    return "an image has no name";
  const char *image = fb_intern(&paths->strings, instr_site_text(table) + table->text_size);
  fb_trace_site *sites = fb_arena_array(&file->arena, table->site_count, sizeof *sites);
  if (!image || !sites)
    return fb_no_memory;
  if (file->on_module)
    file->on_module(file->context, table, image);
  for (uint32_t i = 0; i < table->site_count; i++) {
    const struct instr_site *site = &instr_sites(table)[i];
    if (site->base > i)
      return "an access is based on a later one";
    sites[i] =
        (fb_trace_site){.kind = (enum instr_site_kind)site->kind,
                        .size = site->size,
                        .position = fb_intern_path(paths, table, site->frame, NULL),
                        .image = image,
                        .selected = instr_selects(file->header.selection, table, site, image) &&
                                    instr_selects(selection, table, site, image),
                        .base = site->base ? &sites[site->base - 1] : NULL,
                        .offset = site->offset};
    if (!sites[i].position)
      return fb_no_memory;
  }
  fb_put_bytes(&file->modules, &(module){place->head.number, table->site_count, sites},
               sizeof(module));
  return NULL;
}

static int by_thread(const void *left_item, const void *right_item) {
  const extent *left = left_item;
  const extent *right = right_item;
  int order = fb_compare_numbers(left->head.thread, right->head.thread);
  if (!order)
    order = fb_compare_numbers(left->head.kind, right->head.kind);
  return order ? order : fb_compare_numbers(left->offset, right->offset);
}

fb_problem fb_trace_file_load(fb_trace_file *file, int descriptor, fb_path_pool *paths,
                              const char *selection) {
  file->descriptor = descriptor;
  uint64_t size = 0;
  fb_problem problem = fb_file_size(descriptor, &size);
  if (!problem)
    problem = fb_file_read(descriptor, 0, &file->header, sizeof file->header);
  memset(file->header.selection + INSTR_SELECTION_SIZE - 2, 0, 2);
  extent next = {.offset = INSTR_TRACE_HEADER_SIZE};
  while (!problem && fb_fits(next.offset, sizeof next.head, size)) {
    problem = fb_file_read(descriptor, next.offset, &next.head, sizeof next.head);
    next.offset += sizeof next.head;
    if (problem || !fb_fits(next.offset, next.head.size, size))
      break;
    if (next.head.kind == INSTR_TRACE_MODULE)
      problem = load_module(file, &next, paths, selection);
    else if (next.head.kind == INSTR_TRACE_CHUNK || next.head.kind == INSTR_TRACE_BUFFER)
      fb_put_bytes(&file->extents, &next, sizeof next);
    else
      problem = "a part of the trace is of no known kind";
    next.offset += ((uint64_t)next.head.size + 7) / 8 * 8;
  }
  if (file->modules.failed || file->extents.failed)
    return fb_no_memory;
  fb_sort_ranges(&file->modules, sizeof(module));
  if (file->extents.size)
    qsort(file->extents.bytes, file->extents.size / sizeof(extent), sizeof(extent), by_thread);
  return problem;
}

static const extent *next_extent(const fb_trace_file *file) {
  return file->next_extent < file->extents.size / sizeof(extent)
             ? (const extent *)file->extents.bytes + file->next_extent
             : NULL;
}

bool fb_trace_file_next_thread(fb_trace_file *file) {
  const extent *first = next_extent(file);
  if (!first)
    return false;
  file->thread = first->head.thread;
  file->thread_id = first->head.thread_id;
  file->chunks_read = 0;
  memset(&file->predictor, 0, sizeof file->predictor);
  return true;
}

static const char bad_events[] = "its events cannot be unpacked";

static uint32_t unpack_number(fb_cursor *cursor, unsigned size) {
  uint32_t number = 0;
  if (size > (size_t)(cursor->end - cursor->next)) {
    fb_refuse(cursor, bad_events);
    return 0;
  }
  for (unsigned i = 0; i < size; i++)
    number |= (uint32_t)*cursor->next++ << 8 * i;
  return number;
}

static void unpack_numbers(fb_cursor *cursor, uint32_t *numbers, size_t count) {
  for (size_t first = 0; first < count; first += 4) {
    unsigned sizes = unpack_number(cursor, 1);
    for (unsigned i = 0; i < 4; i++)
      numbers[first + i] = unpack_number(cursor, instr_packed_size(sizes, i));
  }
}

static void unpack_batch(fb_cursor *cursor, struct instr_predictor *predictor,
                         struct instr_event *events, size_t count) {
  uint32_t surprises[INSTR_BATCH];
  uint32_t steps[INSTR_BATCH];
  unpack_numbers(cursor, surprises, count);
  unpack_numbers(cursor, steps, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t step = (uint64_t)(steps[i] >> 1) ^ -(uint64_t)(steps[i] & 1);
    if (surprises[i] & INSTR_FAR_STEP)
      step += (uint64_t)unpack_number(cursor, sizeof(uint32_t)) << 32;
    events[i].site = predictor->successors[predictor->previous] ^= surprises[i] & ~INSTR_FAR_STEP;
    predictor->previous = events[i].site % INSTR_PREDICTIONS;
    events[i].value = predictor->values[predictor->previous] += step;
  }
}

static fb_problem read_chunk(fb_trace_file *file, const extent *chunk) {
  size_t count = chunk->head.number;
  file->chunks_read++;
  if (count / 2 > chunk->head.size)
    return bad_events;
  if (!count)
    return NULL;
  fb_problem problem =
      fb_file_read_buffer(file->descriptor, chunk->offset, chunk->head.size, &file->packed);
  struct instr_event *events =
      (struct instr_event *)fb_buffer_extend(&file->events, count * sizeof *events);
  if (problem || !events)
    return problem ? problem : fb_no_memory;
  fb_cursor cursor = {.next = file->packed.bytes, .end = file->packed.bytes + file->packed.size};
  for (size_t done = 0; done < count; done += INSTR_BATCH)
    unpack_batch(&cursor, &file->predictor, events + done,
                 count - done < INSTR_BATCH ? count - done : INSTR_BATCH);
  return fb_cursor_finish(&cursor);
}

static fb_problem read_raw(fb_trace_file *file, const extent *buffer) {
  if (buffer->head.number != file->chunks_read)
    return NULL;
  fb_problem problem =
      fb_file_read_buffer(file->descriptor, buffer->offset, buffer->head.size, &file->events);
  /* A program that is still running may have emptied the buffer and begun to refill it. */
  struct instr_trace_extent now = {0};
  if (!problem)
    problem = fb_file_read(file->descriptor, buffer->offset - sizeof now, &now, sizeof now);
  if (problem)
    return problem;
  struct instr_event *events = (struct instr_event *)file->events.bytes;
  size_t kept = 0;
  if (now.number == buffer->head.number && now.thread == buffer->head.thread)
    for (size_t i = 0; i < file->events.size / sizeof *events; i++)
      if (events[i].site != INSTR_EVENT_EMPTY)
        events[kept++] = events[i];
  file->events.size = kept * sizeof *events;
  file->last_tick = file->header.last.ticks;
  return NULL;
}

fb_problem fb_trace_file_read(fb_trace_file *file) {
  fb_problem problem = NULL;
  file->events.size = 0;
  for (const extent *next; !problem && !file->events.size && (next = next_extent(file)) &&
                           next->head.thread == file->thread;
       file->next_extent++) {
    file->first_tick = next->head.first_tick;
    file->last_tick = next->head.last_tick;
    problem = next->head.kind == INSTR_TRACE_CHUNK ? read_chunk(file, next) : read_raw(file, next);
  }
  return problem;
}

fb_trace_site *fb_trace_file_site(const fb_trace_file *file, uint32_t number) {
  const module *owner = fb_find_range(&file->modules, sizeof *owner, number);
  return owner && number - owner->first_site < owner->site_count
             ? &owner->sites[number - owner->first_site]
             : NULL;
}

void fb_trace_file_free(fb_trace_file *file) {
  fb_arena_free(&file->arena);
  fb_buffer_free(&file->modules);
  fb_buffer_free(&file->extents);
  fb_buffer_free(&file->packed);
  fb_buffer_free(&file->events);
  memset(file, 0, sizeof *file);
}
