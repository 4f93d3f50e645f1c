#include "../unit/invariants.h"
#include "abi/trace_abi.h"
#include "runs.h"

/* Returns the number of events, or -1 if the file is refused. */
static long read_events(const char *path, const fb_run_options *options) {
  fb_trace *trace = NULL;
  fb_error error;
  fb_status status = fb_trace_open(&path, 1, options, &trace, &error);
  REQUIRE((status == FB_OK) == (trace != NULL));
  const fb_event *event = NULL;
  long count = 0;
  long open_calls = 0;
  while (status == FB_OK && (status = fb_trace_next(trace, &event, &error)) == FB_OK && event) {
    REQUIRE(event->position && event->image);
    require_call_path(event->position);
    REQUIRE(event->kind == FB_EVENT_CALL || event->kind == FB_EVENT_RETURN || event->size);
    open_calls += (event->kind == FB_EVENT_CALL) - (event->kind == FB_EVENT_RETURN);
    REQUIRE(open_calls >= 0);
    count++;
  }
  fb_trace_close(trace);
  if (status != FB_OK)
    require_refusal(status, &error, path);
  return status == FB_OK ? count : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  static const uint8_t zeros[INSTR_TRACE_HEADER_SIZE - FUZZED_HEADER_SIZE];
  fb_buffer file = {0};
  fb_put_bytes(&file, input, size < FUZZED_HEADER_SIZE ? size : FUZZED_HEADER_SIZE);
  if (size >= FUZZED_HEADER_SIZE) {
    fb_put_bytes(&file, zeros, sizeof zeros);
    fb_put_bytes(&file, input + FUZZED_HEADER_SIZE, size - FUZZED_HEADER_SIZE);
  }
  const char *path = file_with(&file);
  const char *terms[] = {"function=le*f", "image=?rogram"};
  fb_run_options options = {.size = sizeof options, .select = terms, .select_count = 2};
  long all = read_events(path, NULL);
  long selected = read_events(path, &options);
  REQUIRE(selected <= all && (selected < 0) == (all < 0));
  return 0;
}
