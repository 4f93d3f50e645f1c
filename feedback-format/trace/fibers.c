#include "trace/fibers.h"

#include "support/checksum.h"

typedef struct {
  uint64_t frame;
  fb_fiber *fiber;
} mark;

static bool is_of_frame(const void *item, const void *frame) {
  return ((const mark *)item)->frame == *(const uint64_t *)frame;
}

static mark *find_mark(const fb_fiber_list *fibers, uint64_t frame) {
  return fb_set_find(&fibers->by_frame, fb_hash(&frame, sizeof frame), is_of_frame, &frame);
}

static mark *add_mark(fb_fiber_list *fibers, uint64_t frame) {
  mark *added = fb_arena_array(&fibers->arena, 1, sizeof *added);
  if (!added || !fb_set_add(&fibers->by_frame, fb_hash(&frame, sizeof frame), added))
    return NULL;
  *added = (mark){frame, NULL};
  return added;
}

static fb_fiber *add_fiber(fb_fiber_list *fibers) {
  fb_fiber *added = fb_arena_array(&fibers->arena, 1, sizeof *added);
  if (!added)
    return NULL;
  *added = (fb_fiber){.older = fibers->newest};
  return fibers->newest = added;
}

void fb_fibers_mark(fb_fiber_list *fibers, uint64_t frame) {
  if (!fibers->running)
    fibers->running = add_fiber(fibers);
  mark *place = find_mark(fibers, frame);
  if (!place)
    place = add_mark(fibers, frame);
  if (place)
    place->fiber = fibers->running;
  fibers->failed |= !place || !fibers->running;
}

fb_fiber *fb_fibers_find(const fb_fiber_list *fibers, uint64_t frame) {
  const mark *place = find_mark(fibers, frame);
  return place ? place->fiber : NULL;
}

void fb_fibers_switch(fb_fiber_list *fibers, const fb_buffer *calls, fb_fiber *next) {
  if (fibers->running && calls->size) {
    fb_put_buffer(&fibers->running->calls, calls);
    fibers->failed |= fibers->running->calls.failed;
  }
  fibers->running = next;
}

void fb_fibers_free(fb_fiber_list *fibers) {
  for (fb_fiber *fiber = fibers->newest; fiber; fiber = fiber->older)
    fb_buffer_free(&fiber->calls);
  fb_set_free(&fibers->by_frame);
  fb_arena_free(&fibers->arena);
  *fibers = (fb_fiber_list){0};
}
