/* Call traces in the Trace Event Format of Chrome, and as folded stacks. */
#include "trace/export.h"

#include "support/checksum.h"
#include "support/dynamic_array.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"
#include "trace/call_walk.h"
#include "trace/text_cache.h"

#include <inttypes.h>
#include <string.h>

/* ---- Chrome ---- */

static char *chrome_members(const void *key, const void *image) {
  const fb_call_frame *position = key;
  char *text = NULL;
  size_t size = 0;
  json_writer json = {.out = checked(open_memstream(&text, &size))};
  char *name = demangle(position->function, false);
  write_string(&json, "name", name);
  free(name);
  write_string(&json, "cat", basename((const char *)image));
  return checked(fclose(json.out) == 0 ? text : NULL);
}

bool write_chrome_trace(FILE *out, fb_trace *trace) {
  call_walk walk = {.trace = trace};
  text_cache names = {0};
  const char *separator = "";
  fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", out);
  for (const fb_event *event; !ferror(out) && (event = next_call_event(&walk)); separator = ",") {
    bool is_call = event->kind == FB_EVENT_CALL;
    fprintf(out,
            "%s\n{\"ph\": \"%c\", \"pid\": %" PRIu32 ", \"tid\": %" PRIu32 ", \"ts\": %" PRIu64
            ".%03u%s%s}",
            separator, is_call ? 'B' : 'E', event->process, event->thread,
            event->nanoseconds / 1000, (unsigned)(event->nanoseconds % 1000), is_call ? ", " : "",
            is_call ? cached_text(&names, event->position, event->image, chrome_members) : "");
  }
  fputs("\n]}\n", out);
  free_text_cache(&names);
  return !walk.failed;
}

/* ---- Folded stacks ---- */

typedef struct stack {
  struct stack *caller;
  const char *function;
  const char *image;
  int64_t weight; /* Taking off the overhead can leave a time below 0. */
} stack;

typedef struct {
  fb_set set;
  stack **all;
  size_t count;
  bool has_many_images;
} stack_tree;

static bool is_same_stack(const void *left, const void *right) {
  return memcmp(left, right, offsetof(stack, weight)) == 0;
}

static stack *enter(stack_tree *tree, stack *caller, const char *function, const char *image) {
  stack wanted = {caller, function, image, 0};
  uint64_t hash = fb_hash(&wanted, offsetof(stack, weight));
  stack *found = fb_set_find(&tree->set, hash, is_same_stack, &wanted);
  if (found)
    return found;
  found = allocate(1, sizeof *found);
  *found = wanted;
  checked(fb_set_add(&tree->set, hash, found) ? found : NULL);
  tree->all = (stack **)with_room((void *)tree->all, tree->count, sizeof *tree->all);
  tree->all[tree->count++] = found;
  tree->has_many_images |= image && image != tree->all[0]->image;
  return found;
}

/* With an image, the name is image`function. That is DTrace's notation, which flame graph tools
 * know. */
static char *folded_name(const void *function, const void *image) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&text, &size));
  if (image) {
    print_text_without(out, basename((const char *)image), ";");
    fputc('`', out);
  }
  char *name = demangle(function, false);
  print_text_without(out, name, ";");
  free(name);
  return checked(fclose(out) == 0 ? text : NULL);
}

static void print_stacks(FILE *out, const stack_tree *tree) {
  text_cache names = {0};
  const char **path = (const char **)allocate(tree->count, sizeof *path);
  for (size_t i = 0; i < tree->count && !ferror(out); i++) {
    size_t depth = 0;
    for (const stack *frame = tree->all[i]; frame; frame = frame->caller) {
      const char *own_image = tree->has_many_images ? frame->image : NULL;
      path[depth++] = cached_text(&names, frame->function, own_image, folded_name);
    }
    while (depth--)
      fprintf(out, "%s%c", path[depth], depth ? ';' : ' ');
    fprintf(out, "%" PRId64 "\n", tree->all[i]->weight > 0 ? tree->all[i]->weight : 0);
  }
  free((void *)path);
  free_text_cache(&names);
}

/* Gives a stack the time between two events. */
static void add_time(stack_tree *tree, stack *top, const fb_event *from, const fb_event *to) {
  static const char outside[] = "[uninstrumented]";
  uint64_t time = to->is_sampled
                      ? to->time_inside - from->time_inside
                      : (to->nanoseconds - to->overhead) - (from->nanoseconds - from->overhead);
  top->weight = (int64_t)((uint64_t)top->weight + time);
  if (to->time_outside != from->time_outside) {
    stack *callee = enter(tree, top, outside, NULL);
    callee->weight = (int64_t)((uint64_t)callee->weight + to->time_outside - from->time_outside);
  }
}

static bool write_folded(FILE *out, fb_trace *trace, bool by_time) {
  call_walk walk = {.trace = trace};
  stack_tree tree = {0};
  stack *top = NULL;
  fb_event last = {0};
  bool is_estimated = false;
  for (const fb_event *event; (event = next_call_event(&walk));) {
    if (top && by_time)
      add_time(&tree, top, &last, event);
    last = *event;
    is_estimated |= !event->is_time_exact;
    if (event->kind == FB_EVENT_CALL) {
      top = enter(&tree, top, event->position->function, event->image);
      top->weight += !by_time && !event->implied;
    } else if (top) {
      top = top->caller;
    }
  }
  if (by_time && is_estimated)
    print_warning(
        "the trace spreads time evenly over its events, so short calls all weigh the same; "
        "run with INSTR_TRACE_CLOCK=sampled or INSTR_TRACE_CLOCK=exact");
  if (!walk.failed)
    print_stacks(out, &tree);
  for (size_t i = 0; i < tree.count; i++)
    free(tree.all[i]);
  free((void *)tree.all);
  fb_set_free(&tree.set);
  return !walk.failed;
}

bool write_folded_calls(FILE *out, fb_trace *trace) {
  return write_folded(out, trace, false);
}

bool write_folded_time(FILE *out, fb_trace *trace) {
  return write_folded(out, trace, true);
}
