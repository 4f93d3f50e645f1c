#include "trace/waste_json.h"

#include "support/statistics.h"
#include "support/text.h"

#include <stdlib.h>

void write_frame(json_writer *json, const fb_call_frame *frame) {
  char *name = json->for_page ? demangle(frame->function, false) : NULL;
  write_string(json, "function", name ? name : frame->function);
  free(name);
  write_string(json, "file", frame->file);
  write_unsigned(json, "line", frame->line);
  if (frame->column)
    write_unsigned(json, "column", frame->column);
  if (frame->size)
    write_unsigned(json, "size", frame->size);
  if (*frame->field)
    write_string(json, "field", frame->field);
  if (frame->occurrence)
    write_unsigned(json, "occurrence", frame->occurrence + 1);
}

static void write_frame_object(json_writer *json, const char *key, const fb_call_frame *frame) {
  write_open(json, key, '{');
  write_frame(json, frame);
  write_close(json, '}');
}

static void write_path(json_writer *json, const char *key, const fb_call_frame *path) {
  write_open(json, key, '[');
  for (; path; path = path->caller)
    write_frame_object(json, NULL, path);
  write_close(json, ']');
}

static void write_sizes(json_writer *json, const fb_thread_writes *thread) {
  write_open(json, "writes", '{');
  for (int i = 0; i < FB_WRITE_SIZES; i++)
    write_unsigned(json, size_names[i], thread->writes[i]);
  write_close(json, '}');
  write_unsigned(json, "large_writes", thread->large_writes);
  write_unsigned(json, "large_bytes", thread->large_bytes);
}

static void write_thread(json_writer *json, const waste_kind *kind,
                         const fb_thread_writes *thread) {
  write_open(json, NULL, '{');
  write_unsigned(json, "process", thread->process);
  write_unsigned(json, "thread", thread->thread);
  write_unsigned(json, kind->keys.total, thread->bytes_written);
  if (!kind->is_repeat)
    write_sizes(json, thread);
  write_close(json, '}');
}

static void write_pair(json_writer *json, const fb_dead_pair *pair) {
  char *object = object_name(pair);
  write_open(json, NULL, '{');
  write_unsigned(json, "bytes", pair->bytes);
  write_string(json, "object", object);
  write_string(json, "object_kind", object_kind_names[pair->object_kind]);
  if (pair->allocation) {
    write_path(json, "allocation", pair->allocation);
    write_frame_object(json, "allocated_by", allocating_frame(pair));
  }
  write_path(json, "dead", pair->dead);
  write_path(json, "killing", pair->killing);
  write_close(json, '}');
  free(object);
}

static void write_line(json_writer *json, const waste_kind *kind, pair_group line) {
  const fb_call_frame *place = wasted_access(kind, line.largest);
  write_open(json, NULL, '{');
  write_frame(json, &(fb_call_frame){.function = place->function,
                                     .file = place->file,
                                     .line = place->line,
                                     .field = ""});
  write_unsigned(json, "bytes", line.bytes);
  write_unsigned(json, "pair_count", line.count);
  write_open(json, "accesses", '[');
  group_list accesses = split_group(kind, line, BY_ACCESS, 0);
  for (size_t i = 0; i < accesses.count; i++) {
    write_open(json, NULL, '{');
    write_frame(json, wasted_access(kind, accesses.groups[i].largest));
    write_unsigned(json, "bytes", accesses.groups[i].bytes);
    write_close(json, '}');
  }
  free(accesses.groups);
  write_close(json, ']');
  write_close(json, '}');
}

void write_waste_totals(json_writer *json, const waste_kind *kind, const fb_dead_writes *results) {
  write_unsigned(json, kind->keys.total, results->bytes_written);
  write_unsigned(json, kind->keys.wasted, results->dead_bytes);
  write_real(json, kind->keys.share, share_of(results->dead_bytes, results->bytes_written));
  write_unsigned(json, "pair_count", results->pair_count);
}

void write_waste(json_writer *json, const waste_kind *kind, const fb_dead_writes *results,
                 size_t top) {
  write_waste_totals(json, kind, results);
  write_open(json, "threads", '[');
  for (size_t i = 0; i < results->thread_count; i++) {
    write_break(json);
    write_thread(json, kind, &results->threads[i]);
  }
  write_close(json, ']');
  write_open(json, "lines", '[');
  pair_group all = all_pairs(results);
  group_list lines = split_group(kind, all, BY_LINE, 0);
  for (size_t i = 0; i < lines.count && i < top; i++) {
    write_break(json);
    write_line(json, kind, lines.groups[i]);
  }
  free(lines.groups);
  free((void *)all.pairs);
  write_close(json, ']');
  write_open(json, "pairs", '[');
  for (size_t i = 0; i < results->pair_count && i < top; i++) {
    write_break(json);
    write_pair(json, &results->pairs[i]);
  }
  write_close(json, ']');
}
