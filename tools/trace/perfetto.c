/* Call traces in Perfetto's binary format, which its protos/perfetto/trace/ defines. Each thread is
 * a sequence of packets with a track, a clock and a table of names of its own, so that an event
 * needs only the time since the last one and a name's number. */
#include "support/bytes.h"
#include "support/checksum.h"
#include "support/dynamic_array.h"
#include "support/messages.h"
#include "support/set.h"
#include "support/text.h"
#include "trace/export.h"
#include "trace/longest_calls.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The numbers of fields, named after their messages. */
enum {
  TRACE_PACKET = 1,

  PACKET_CLOCK_SNAPSHOT = 6,
  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE_ID = 10,
  PACKET_TRACK_EVENT = 11,
  PACKET_INTERNED_DATA = 12,
  PACKET_SEQUENCE_FLAGS = 13,
  PACKET_COMPRESSED_PACKETS = 50,
  PACKET_DEFAULTS = 59,
  PACKET_TRACK_DESCRIPTOR = 60,

  SNAPSHOT_CLOCKS = 1,
  CLOCK_ID = 1,
  CLOCK_TIMESTAMP = 2,
  CLOCK_IS_INCREMENTAL = 3,

  DEFAULTS_TRACK_EVENT = 11,
  DEFAULTS_CLOCK_ID = 58,
  EVENT_DEFAULTS_TRACK_UUID = 11,

  TRACK_UUID = 1,
  TRACK_THREAD = 4,
  THREAD_PID = 1,
  THREAD_TID = 2,

  EVENT_TYPE = 9,
  EVENT_NAME_IID = 10,
  INTERNED_EVENT_NAMES = 2,
  NAME_IID = 1,
  NAME_TEXT = 2
};

enum { SLICE_BEGIN = 1, SLICE_END = 2 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { TRACE_CLOCK = 6, SEQUENCE_CLOCK = 64 };
enum { VARINT = 0, LENGTH_DELIMITED = 2 };

/* A packet of compressed packets must stay under 512 KB. */
enum { BATCH_SIZE = 256 << 10 };

typedef struct {
  FILE *out;
  fb_buffer batch;
  fb_buffer packet;
  fb_buffer inner; /* A message within the packet. */
  fb_buffer innermost;
  /* The current thread. The items of `names` are their numbers. */
  uint32_t sequence;
  uint32_t process;
  uint32_t thread;
  uint64_t time;
  fb_set names;
} perfetto_writer;

static void put_field(fb_buffer *message, unsigned field, uint64_t number) {
  fb_put_number(message, field << 3 | VARINT);
  fb_put_number(message, number);
}

static void put_string(fb_buffer *message, unsigned field, const void *bytes, size_t size) {
  fb_put_number(message, field << 3 | LENGTH_DELIMITED);
  fb_put_number(message, size);
  fb_put_bytes(message, bytes, size);
}

/* Leaves `part` empty, for the next message. */
static void put_message(fb_buffer *message, unsigned field, fb_buffer *part) {
  checked(part->failed ? NULL : part);
  put_string(message, field, part->bytes, part->size);
  part->size = 0;
}

static void write_batch(perfetto_writer *writer) {
  fb_buffer *batch = checked(writer->batch.failed ? NULL : &writer->batch);
  uLongf size = compressBound(batch->size);
  Bytef *packed = allocate(size, 1);
  checked(compress2(packed, &size, batch->bytes, batch->size, Z_BEST_SPEED) == Z_OK ? packed
                                                                                    : NULL);
  put_string(&writer->packet, PACKET_COMPRESSED_PACKETS, packed, size);
  free(packed);
  batch->size = 0;
  put_message(batch, TRACE_PACKET, &writer->packet);
  (void)fwrite(batch->bytes, 1, batch->size, writer->out);
  batch->size = 0;
}

static void end_packet(perfetto_writer *writer) {
  put_field(&writer->packet, PACKET_SEQUENCE_ID, writer->sequence);
  put_message(&writer->batch, TRACE_PACKET, &writer->packet);
  if (writer->batch.size >= BATCH_SIZE)
    write_batch(writer);
}

static void put_clock(perfetto_writer *writer, unsigned id) {
  put_field(&writer->innermost, CLOCK_ID, id);
  put_field(&writer->innermost, CLOCK_TIMESTAMP, writer->time);
  put_field(&writer->innermost, CLOCK_IS_INCREMENTAL, id == SEQUENCE_CLOCK);
  put_message(&writer->inner, SNAPSHOT_CLOCKS, &writer->innermost);
}

static void forget_names(perfetto_writer *writer) {
  for (size_t i = 0; i < writer->names.capacity; i++)
    free(writer->names.slots[i].item);
  fb_set_free(&writer->names);
}

static void start_thread(perfetto_writer *writer, const whole_call *first) {
  writer->sequence++;
  writer->process = first->process;
  writer->thread = first->thread;
  writer->time = first->begin.time;
  forget_names(writer);

  put_field(&writer->packet, PACKET_SEQUENCE_FLAGS, STATE_CLEARED);
  put_field(&writer->inner, TRACK_UUID, writer->sequence);
  put_field(&writer->innermost, THREAD_PID, first->process);
  put_field(&writer->innermost, THREAD_TID, first->thread);
  put_message(&writer->inner, TRACK_THREAD, &writer->innermost);
  put_message(&writer->packet, PACKET_TRACK_DESCRIPTOR, &writer->inner);
  end_packet(writer);

  put_clock(writer, TRACE_CLOCK);
  put_clock(writer, SEQUENCE_CLOCK);
  put_message(&writer->packet, PACKET_CLOCK_SNAPSHOT, &writer->inner);
  put_field(&writer->inner, DEFAULTS_CLOCK_ID, SEQUENCE_CLOCK);
  put_field(&writer->innermost, EVENT_DEFAULTS_TRACK_UUID, writer->sequence);
  put_message(&writer->inner, DEFAULTS_TRACK_EVENT, &writer->innermost);
  put_message(&writer->packet, PACKET_DEFAULTS, &writer->inner);
  end_packet(writer);
}

/* Returns the name's number. The packet that first uses a name also defines it. */
static uint64_t intern_name(perfetto_writer *writer, const char *function) {
  uint64_t hash = fb_hash((const void *)&function, sizeof function);
  const uint64_t *known = fb_set_find(&writer->names, hash, NULL, NULL);
  if (known)
    return *known;
  uint64_t *number = allocate(1, sizeof *number);
  *number = writer->names.count + 1;
  checked(fb_set_add(&writer->names, hash, number) ? number : NULL);
  char *name = demangle(function, false);
  char *text = to_utf8(name);
  put_field(&writer->innermost, NAME_IID, *number);
  put_string(&writer->innermost, NAME_TEXT, text, strlen(text));
  put_message(&writer->inner, INTERNED_EVENT_NAMES, &writer->innermost);
  put_message(&writer->packet, PACKET_INTERNED_DATA, &writer->inner);
  free(text);
  free(name);
  return *number;
}

/* `function` is NULL for a return. */
static void put_event(perfetto_writer *writer, uint64_t time, const char *function) {
  uint64_t step = time > writer->time ? time - writer->time : 0;
  writer->time += step;
  put_field(&writer->packet, PACKET_TIMESTAMP, step);
  put_field(&writer->packet, PACKET_SEQUENCE_FLAGS, NEEDS_STATE);
  if (function)
    put_field(&writer->inner, EVENT_NAME_IID, intern_name(writer, function));
  put_field(&writer->inner, EVENT_TYPE, function ? SLICE_BEGIN : SLICE_END);
  put_message(&writer->packet, PACKET_TRACK_EVENT, &writer->inner);
  end_packet(writer);
}

static void put_calls(perfetto_writer *writer, const call_list *list) {
  call_moment *returns = NULL; /* Those of the open calls. */
  size_t depth = 0;
  for (size_t i = 0; i < list->count && !ferror(writer->out); i++) {
    const whole_call *call = &list->calls[i];
    if (!i || call->process != writer->process || call->thread != writer->thread)
      start_thread(writer, call);
    put_event(writer, call->begin.time, call->function);
    APPENDED(returns, depth) = call->end;
    uint64_t next = i + 1 < list->count ? call[1].begin.order : UINT64_MAX;
    while (depth && returns[depth - 1].order < next)
      put_event(writer, returns[--depth].time, NULL);
  }
  free(returns);
  if (writer->batch.size)
    write_batch(writer);
}

bool write_perfetto_trace(FILE *out, fb_trace *trace, size_t most_calls) {
  call_list list = longest_calls(trace, most_calls);
  perfetto_writer writer = {.out = out};
  put_calls(&writer, &list);
  if (list.dropped) {
    char *message = formatted("kept the %zu longest of %" PRIu64
                              " calls, so that a viewer can open them; --max-calls keeps more",
                              list.count, list.count + list.dropped);
    print_warning(message);
    free(message);
  }
  free(list.calls);
  forget_names(&writer);
  fb_buffer_free(&writer.batch);
  fb_buffer_free(&writer.packet);
  fb_buffer_free(&writer.inner);
  fb_buffer_free(&writer.innermost);
  return !list.failed;
}
