#include "analysis/heap_json.h"

#include "support/text.h"

void write_heap_totals(json_writer *json, const fb_heap *heap) {
  write_unsigned(json, "allocations", heap->allocations);
  write_unsigned(json, "samples", heap->samples);
  write_literal(json, "estimated", heap->is_estimated ? "true" : "false");
  write_unsigned(json, "bytes", heap->bytes);
  write_unsigned(json, "peak", heap->peak);
}

static void write_name(json_writer *json, const char *key, const char *name, bool demangled) {
  if (!*name)
    write_literal(json, key, "null");
  else if (demangled)
    write_owned_string(json, key, demangle(name, false));
  else
    write_string(json, key, name);
}

static void write_classes(json_writer *json, const char *key, const fb_heap_class *classes,
                          size_t count) {
  write_open(json, key, '[');
  for (size_t i = 0; i < count; i++) {
    write_open(json, NULL, '{');
    write_unsigned(json, "from", classes[i].least);
    write_unsigned(json, "to", classes[i].most);
    write_unsigned(json, "count", classes[i].blocks);
    write_close(json, '}');
  }
  write_close(json, ']');
}

void write_heap_context(json_writer *json, const fb_heap_context *context, bool demangled) {
  write_name(json, "allocator", context->allocator, demangled);
  write_unsigned(json, "blocks", context->blocks);
  write_unsigned(json, "bytes", context->bytes);
  write_unsigned(json, "peak", context->peak);
  write_unsigned(json, "resized", context->resized);
  write_unsigned(json, "handed_on", context->handed_on);
  write_unsigned(json, "unfollowed", context->unfollowed);
  write_unsigned(json, "unfreed", context->unfreed);
  write_classes(json, "sizes", context->sizes, context->size_count);
  write_classes(json, "lifetimes", context->lifetimes, context->lifetime_count);
  write_open(json, "frames", '[');
  for (size_t i = 0; i < context->frame_count; i++) {
    const fb_heap_frame *frame = &context->frames[i];
    write_open(json, NULL, '{');
    write_name(json, "function", frame->function, demangled);
    write_string(json, "file", frame->position.file);
    write_unsigned(json, "line", frame->position.line);
    write_unsigned(json, "column", frame->position.column);
    write_close(json, '}');
  }
  write_close(json, ']');
}
