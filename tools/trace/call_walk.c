#include "trace/call_walk.h"

#include "support/messages.h"
#include "trace/events.h"

const fb_event *next_call_event(call_walk *walk) {
  while (!walk->has_upcoming && !walk->ended) {
    const fb_event *event = next_event(walk->trace, &walk->failed);
    walk->ended = !event;
    walk->has_upcoming = event && (event->kind == FB_EVENT_CALL || event->kind == FB_EVENT_RETURN);
    if (walk->has_upcoming)
      walk->upcoming = *event;
  }
  bool goes_on = walk->has_upcoming && walk->upcoming.thread == walk->current.thread &&
                 walk->upcoming.process == walk->current.process;
  if (walk->depth && !goes_on) {
    walk->current.kind = FB_EVENT_RETURN;
  } else if (walk->has_upcoming) {
    walk->current = walk->upcoming;
    walk->has_upcoming = false;
  } else {
    if (!walk->any && !walk->failed)
      print_warning("the trace has no calls; collect=call-trace records them");
    return NULL;
  }
  walk->any = true;
  walk->depth = walk->current.kind == FB_EVENT_CALL ? walk->depth + 1 : walk->depth - 1;
  return &walk->current;
}
