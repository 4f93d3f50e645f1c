#include "trace/longest_calls.h"

#include "support/count.h"
#include "support/dynamic_array.h"
#include "trace/call_walk.h"

static int by_beginning(const void *left, const void *right) {
  return fb_compare_numbers(((const whole_call *)left)->begin.order,
                            ((const whole_call *)right)->begin.order);
}

/* A caller takes at least as long as its callee and begins first, so it always ranks higher. */
static int longest_first(const void *left_item, const void *right_item) {
  const whole_call *left = left_item;
  const whole_call *right = right_item;
  int order =
      fb_compare_numbers(right->end.time - right->begin.time, left->end.time - left->begin.time);
  return order ? order : by_beginning(left, right);
}

static void drop_shortest(call_list *list, size_t most) {
  sort_items(list->calls, list->count, sizeof *list->calls, longest_first);
  list->dropped += list->count - most;
  list->count = most;
}

static void add_call(call_list *list, const whole_call *call, size_t most) {
  /* After a drop, the call at most - 1 is the one to beat. */
  if (list->dropped && longest_first(call, &list->calls[most - 1]) > 0) {
    list->dropped++;
    return;
  }
  APPENDED(list->calls, list->count) = *call;
  if (list->count / 2 >= most)
    drop_shortest(list, most);
}

call_list longest_calls(fb_trace *trace, size_t most) {
  call_walk walk = {.trace = trace};
  call_list list = {0};
  whole_call *open = NULL;
  size_t depth = 0;
  call_moment now = {0};
  for (const fb_event *event; (event = next_call_event(&walk)); now.order++) {
    if (!depth || event->nanoseconds > now.time)
      now.time = event->nanoseconds;
    if (event->kind == FB_EVENT_CALL) {
      APPENDED(open, depth) =
          (whole_call){now, now, event->position->function, event->process, event->thread};
    } else if (depth) {
      open[--depth].end = now;
      add_call(&list, &open[depth], most);
    }
  }
  free(open);
  if (list.count > most)
    drop_shortest(&list, most);
  sort_items(list.calls, list.count, sizeof *list.calls, by_beginning);
  list.failed = walk.failed;
  return list;
}
