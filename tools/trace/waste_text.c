#include "trace/waste_text.h"

#include "support/statistics.h"
#include "support/text.h"
#include "support/text_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void print_position(const fb_call_frame *frame) {
  char *name = demangle(frame->function, false);
  print_text(stdout, name);
  free(name);
  fputs("  ", stdout);
  print_text(stdout, frame->file);
  printf(":%" PRIu32, frame->line);
}

static void print_target(const fb_call_frame *frame) {
  if (*frame->field)
    fputs("  ", stdout);
  print_text(stdout, frame->field);
  if (frame->occurrence)
    printf(" (#%" PRIu32 ")", frame->occurrence + 1);
  if (frame->size)
    printf("  size %" PRIu32, frame->size);
  putchar('\n');
}

void print_frame(const fb_call_frame *frame) {
  print_position(frame);
  if (frame->column)
    printf(":%" PRIu32, frame->column);
  print_target(frame);
}

static void print_source(const fb_call_frame *place, struct timespec run_time) {
  struct stat status;
  if (stat(place->file, &status) != 0 || !S_ISREG(status.st_mode))
    return;
  if (is_later(status.st_mtim, run_time)) {
    puts("  (the file has changed since the run)");
    return;
  }
  size_t size = 0;
  fb_error error;
  char *text = read_text_file(place->file, &size, &error);
  char *rest = text && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
  char *line = NULL;
  for (uint32_t i = 0; i < place->line; i++)
    if (!(line = strsep(&rest, "\n")))
      break;
  if (line) {
    for (char *tab = line; (tab = strchr(tab, '\t'));)
      *tab = ' ';
    fputs("  | ", stdout);
    print_text(stdout, trim(line));
    putchar('\n');
  }
  free(text);
}

static void print_path(const char *title, const fb_call_frame *path, size_t depth) {
  for (; path && depth; path = path->caller, title = "", depth--) {
    printf("    %-11s", title);
    print_frame(path);
  }
}

static void print_pair(const waste_kind *kind, pair_group group, size_t depth) {
  const fb_dead_pair *pair = group.largest;
  printf("  %" PRIu64 " bytes in ", group.bytes);
  if (pair->object_kind == FB_OBJECT_HEAP || pair->object_kind == FB_OBJECT_UNKNOWN) {
    puts(pair->object_kind == FB_OBJECT_HEAP ? "a heap block" : "an unknown object");
  } else {
    char *name = object_name(pair);
    printf("%s ", object_kind_names[pair->object_kind]);
    print_text(stdout, name);
    putchar('\n');
    free(name);
  }
  print_path(kind->roles[0], pair->dead, depth);
  print_path(kind->roles[1], pair->killing, depth);
  print_path("allocated", allocating_frame(pair), depth);
}

static void print_line(const waste_kind *kind, pair_group line, const waste_view *view) {
  const fb_call_frame *place = wasted_access(kind, line.largest);
  print_position(place);
  putchar('\n');
  print_source(place, view->run_time);
  group_list parts = split_group(kind, line, BY_ACCESS, 0);
  for (size_t i = 0; parts.count > 1 && i < parts.count; i++) {
    const fb_call_frame *access = wasted_access(kind, parts.groups[i].largest);
    printf("  %6.2f%% at column %" PRIu32, percent(parts.groups[i].bytes, line.bytes),
           access->column);
    print_target(access);
  }
  free(parts.groups);
  parts = split_group(kind, line, BY_PATHS, view->depth);
  for (size_t i = 0; i < parts.count && i < view->pairs; i++)
    print_pair(kind, parts.groups[i], view->depth);
  if (parts.count > view->pairs)
    printf("  %zu more pairs; --depth shows them\n", parts.count - view->pairs);
  free(parts.groups);
}

static void print_threads(const fb_dead_writes *results) {
  printf("\nWrites by size\n%8s", "thread");
  for (int i = 0; i < FB_WRITE_SIZES; i++)
    printf(" %10s", size_names[i]);
  printf(" %10s %12s\n", "large", "their bytes");
  for (size_t i = 0; i < results->thread_count; i++) {
    const fb_thread_writes *thread = &results->threads[i];
    printf("%8" PRIu32, thread->thread);
    for (int size = 0; size < FB_WRITE_SIZES; size++)
      printf(" %10" PRIu64, thread->writes[size]);
    printf(" %10" PRIu64 " %12" PRIu64 "\n", thread->large_writes, thread->large_bytes);
  }
}

void print_waste(const waste_kind *kind, const fb_dead_writes *results, const waste_view *view) {
  printf("%" PRIu64 " of %" PRIu64 " bytes %s are %s: %.2f%%\n", results->dead_bytes,
         results->bytes_written, kind->verb, kind->adjective,
         percent(results->dead_bytes, results->bytes_written));
  if (!kind->is_repeat)
    print_threads(results);
  pair_group all = all_pairs(results);
  group_list lines = split_group(kind, all, BY_LINE, 0);
  for (size_t i = 0; i < lines.count && i < view->top; i++) {
    printf("\n#%zu  %" PRIu64 " bytes, %.2f%% of all %s, in ", i + 1, lines.groups[i].bytes,
           percent(lines.groups[i].bytes, results->bytes_written), kind->verb);
    print_line(kind, lines.groups[i], view);
  }
  if (lines.count > view->top)
    printf("\n%zu more lines; --top shows them\n", lines.count - view->top);
  free(lines.groups);
  free((void *)all.pairs);
}
