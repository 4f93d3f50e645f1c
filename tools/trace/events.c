#include "trace/events.h"

#include "support/messages.h"

fb_run_options warning_options(void) {
  return (fb_run_options){.size = sizeof(fb_run_options), .warn = print_reader_warning};
}

const fb_event *next_event(fb_trace *trace, bool *failed) {
  const fb_event *event = NULL;
  fb_error error;
  if (fb_trace_next(trace, &event, &error) != FB_OK)
    *failed = fail(error.message);
  return event;
}
