/* Reads many truncations and corruptions of a file, none of which may harm the reader. */
#include <instr/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the events or dead bytes that the file has, or -1 if it is refused. */
static long long read_all(const char *path, bool is_trace) {
  long long total = 0;
  fb_error error;
  fb_status status;
  if (is_trace) {
    fb_trace *trace = NULL;
    const fb_event *event = NULL;
    status = fb_trace_open(&path, 1, NULL, &trace, &error);
    while (status == FB_OK && (status = fb_trace_next(trace, &event, &error)) == FB_OK && event)
      total += *event->position->function != '\0';
    fb_trace_close(trace);
  } else {
    const fb_dead_writes *found = NULL;
    status = fb_dead_writes_open(&path, 1, NULL, &found, &error);
    total = found ? (long long)(found->dead_bytes & INT64_MAX) : 0;
    fb_dead_writes_close(found);
  }
  if (status != FB_OK && !strstr(error.message, path))
    abort();
  return status == FB_OK ? total : -1;
}

int main(int argc, char **argv) {
  static unsigned char bytes[1 << 20];
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
  if (!size || fclose(file))
    return 1;
  bool is_trace = strstr(argv[1], ".trace");
  printf("whole %lld\n", read_all(argv[1], is_trace));
  int refused = 0;
  for (size_t i = 0, at = 0; i < 400; i++, at = (at + 7919) % size) {
    while (!bytes[at])
      at = (at + 1) % size;
    unsigned char old = bytes[at];
    bytes[at] ^= (unsigned char)(1 << i % 8);
    file = fopen(argv[2], "wb");
    if (!file || fwrite(bytes, 1, i % 10 ? size : at, file) > size || fclose(file))
      return 1;
    bytes[at] = old;
    refused += read_all(argv[2], is_trace) < 0;
  }
  printf("refused %d\n", refused);
}
