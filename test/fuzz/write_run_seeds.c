/* Writes a valid input into each of the folders `trace` and `dead` of the given folder. */
#include "../unit/invariants.h"
#include "abi/trace_codec.h"
#include "runs.h"

#include <unistd.h>

#define TEXT "main\0leaf\0a.c"
#define IMAGE "/bin/program"

enum { ENTRY, TAIL_ENTRY, READ, WRITE, COPY, TAIL_CALL, RESUME, RETURN, CALL, GLOBAL, SITES };

static const struct {
  struct instr_site_table head;
  struct instr_site sites[SITES];
  struct instr_site_frame frames[2];
  char text[sizeof TEXT];
  char image[sizeof IMAGE];
} module = {{SITES, 2, sizeof TEXT, 1},
            {[ENTRY] = {.kind = INSTR_SITE_ENTRY, .size = SITES},
             [TAIL_ENTRY] = {.kind = INSTR_SITE_TAIL_ENTRY},
             [READ] = {.kind = INSTR_SITE_READ, .size = 4, .frame = 1},
             [WRITE] = {.kind = INSTR_SITE_WRITE, .size = 8, .base = READ + 1, .offset = 8},
             [COPY] = {.kind = INSTR_SITE_WRITE, .frame = 1},
             [TAIL_CALL] = {.kind = INSTR_SITE_TAIL_CALL},
             [RESUME] = {.kind = INSTR_SITE_RESUME},
             [RETURN] = {.kind = INSTR_SITE_RETURN},
             [CALL] = {.kind = INSTR_SITE_CALL},
             [GLOBAL] = {.kind = INSTR_SITE_GLOBAL}},
            {{0, 10, 1, 0}, {5, 10, 7, 1}},
            TEXT,
            IMAGE};

static void put_padded(fb_buffer *file, const void *bytes, size_t size, size_t unit) {
  fb_put_bytes(file, bytes, size);
  while (file->size % unit)
    fb_put_bytes(file, "", 1);
}

/* ---- A trace ---- */

#define SITE(name) (INSTR_FIRST_SITE + (name))

enum { EVENTS = 12 };

static const struct instr_event events[EVENTS] = {
    {900, SITE(ENTRY)}, {64, SITE(WRITE)},      {40, INSTR_EVENT_SIZE},  {128, SITE(COPY)},
    {800, SITE(ENTRY)}, {800, SITE(TAIL_CALL)}, {800, SITE(TAIL_ENTRY)}, {150, INSTR_EVENT_CLOCK},
    {700, SITE(ENTRY)}, {800, SITE(RESUME)},    {800, SITE(RETURN)},     {0, INSTR_EVENT_GAP}};

/* Gives every number four bytes. */
static fb_buffer packed_events(void) {
  static struct instr_predictor predictor;
  uint32_t numbers[2 * EVENTS];
  for (size_t i = 0; i < EVENTS; i++) {
    uint32_t site = events[i].site;
    uint32_t step = (uint32_t)(events[i].value - predictor.values[site]);
    numbers[i] = site ^ predictor.successors[predictor.previous];
    numbers[EVENTS + i] = step << 1 ^ -(step >> 31);
    predictor.successors[predictor.previous] = site;
    predictor.values[site] = events[i].value;
    predictor.previous = site;
  }
  fb_buffer packed = {0};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i += 4) {
    fb_put_bytes(&packed, "\xff", 1);
    fb_put_bytes(&packed, &numbers[i], 4 * sizeof *numbers);
  }
  return packed;
}

static void put_extent(fb_buffer *file, uint32_t kind, uint32_t number, const void *bytes,
                       size_t size) {
  struct instr_trace_extent head = {kind, (uint32_t)size, number, 1, 77, 0, 100, 200};
  fb_put_bytes(file, &head, sizeof head);
  put_padded(file, bytes, size, 8);
}

static void write_trace_seed(void) {
  static const struct instr_trace_header header = {
      {INSTR_TRACE_IDENT, INSTR_RUN_VERSION, 77, INSTR_RUN_ENDED, 0, 0},
      {0, 0},
      {300, 100},
      "file=*",
      0};
  fb_buffer file = {0};
  fb_buffer packed = packed_events();
  fb_put_bytes(&file, &header, FUZZED_HEADER_SIZE);
  put_extent(&file, INSTR_TRACE_MODULE, INSTR_FIRST_SITE, &module, sizeof module);
  put_extent(&file, INSTR_TRACE_BUFFER, 1, events, sizeof events);
  put_extent(&file, INSTR_TRACE_CHUNK, EVENTS, packed.bytes, packed.size);
  write_file("trace/seed", &file);
  fb_buffer_free(&packed);
  fb_buffer_free(&file);
}

/* ---- Dead writes ---- */

typedef struct instr_dead_record record;

static void put_long_record(fb_buffer *file, uint32_t kind, const void *bytes, size_t size) {
  record head = {kind, {1, (uint32_t)size}, {0}, (size + sizeof head - 1) / sizeof head};
  fb_put_bytes(file, &head, sizeof head);
  put_padded(file, bytes, size, sizeof head);
}

static void write_dead_seed(void) {
  enum { OUTER = 1, INNER = OUTER + SITES }; /* The first contexts of two nodes. */
  static const struct instr_run_header header = {INSTR_DEAD_IDENT, INSTR_RUN_VERSION, 77, 0, 0, 0};
  static const struct instr_dead_thread thread = {.writes = {1, 2, 3, 4, 5, 6, 7, 800}};
  static const record records[] = {
      {INSTR_DEAD_NODE, {0, 1}, {0}, UINT64_C(1) << 32 | OUTER},
      {INSTR_DEAD_NODE, {OUTER + CALL, 1, 1}, {0}, UINT64_C(2) << 32 | INNER},
      {INSTR_DEAD_PAIR, {OUTER + COPY, INNER + COPY, OUTER + CALL}, {0}, 40},
      {INSTR_DEAD_PAIR, {INNER + COPY, INNER + COPY, OUTER + GLOBAL}, {0}, 40},
      {INSTR_DEAD_PAIR, {INNER + WRITE, OUTER + COPY}, {0}, 8}};
  fb_buffer file = {0};
  fb_put_bytes(&file, &header, sizeof header);
  fb_put_bytes(&file, records, sizeof records);
  put_long_record(&file, INSTR_DEAD_MODULE, &module, sizeof module);
  put_long_record(&file, INSTR_DEAD_THREAD, &thread, sizeof thread);
  write_file("dead/seed", &file);
  fb_buffer_free(&file);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2 && chdir(argv[1]) == 0);
  write_trace_seed();
  write_dead_seed();
  return 0;
}
