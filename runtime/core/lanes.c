#include "core/lanes.h"

/* Libraries are loaded near the top of the address space, and the lanes lie well below them. */
#if UINTPTR_MAX > UINT32_MAX
#define FIRST_DISTANCE ((uintptr_t)1 << 43)
#define LANE_SPACING ((uintptr_t)1 << 32)
enum { MAX_LANES = 2048 };
#else
#define FIRST_DISTANCE ((uintptr_t)1 << 30)
#define LANE_SPACING ((uintptr_t)1 << 24)
enum { MAX_LANES = 96 };
#endif

struct lanes {
  struct tls_slot word;
  struct lane {
    uintptr_t thread_pointer; /* 0 if the lane has no shards. */
    int thread_id;
  } all[MAX_LANES];
};

/* An AArch64 kernel or an emulator may have only 39 bits of address. The lanes are then closer. */
static intptr_t bias_of(unsigned lane) {
  enum { NARROWER_BITS = 7 };
  bool is_narrow = sizeof(void *) == 8 && (uintptr_t)this_process / 2 < FIRST_DISTANCE;
  return (intptr_t)(0 - ((FIRST_DISTANCE + lane * LANE_SPACING) >> (is_narrow * NARROWER_BITS)));
}

static uint64_t *words_in(unsigned lane, const struct image *image) {
  return pointer_to((uintptr_t)image->section + (uintptr_t)bias_of(lane));
}

bool lanes_take_word(const struct tls_slot *word) {
  struct lanes *lanes = this_process->lanes ? NULL : sys_map_zeros(NULL, sizeof *lanes);
  if (!lanes)
    return false;
  lanes->word = *word;
  lanes->word.is_shared = true;
  atomic_signal_fence(memory_order_release);
  this_process->lanes = lanes;
  return true;
}

void lanes_leave(struct image *image) {
  shards_drop(&image->store, NULL);
  image->store.has_fixed_addresses = false;
  image->slot = (struct tls_slot){.kind = SLOT_NONE};
}

void lanes_join(struct image *image) {
  const struct lanes *lanes = this_process->lanes;
  /* A closed library's shards may be where those of the new one belong. */
  for (struct image *other = this_process->images; other; other = other->next)
    if (other == image || (other->slot.is_shared && !image_is_loaded(other)))
      lanes_leave(other);
  if (!lanes)
    return;
  image->store.has_fixed_addresses = true;
  for (unsigned lane = 0; lane < MAX_LANES; lane++) {
    uintptr_t thread = lanes->all[lane].thread_pointer;
    if (thread && !shards_add_at(&image->store, words_in(lane, image), thread)) {
      lanes_leave(image);
      return;
    }
  }
  image->slot = lanes->word;
}

static bool add_shards(unsigned lane) {
  struct image *failed = this_process->images;
  while (failed && (!failed->slot.is_shared ||
                    shards_add_at(&failed->store, words_in(lane, failed), arch_thread_pointer())))
    failed = failed->next;
  for (struct image *image = this_process->images; failed && image != failed; image = image->next)
    if (image->slot.is_shared)
      shards_drop(&image->store, words_in(lane, image));
  return !failed;
}

/* Returns MAX_LANES if there is none. */
static unsigned find_lane(const struct lanes *lanes) {
  for (unsigned lane = 0; lane < MAX_LANES; lane++)
    if (lanes->all[lane].thread_pointer == arch_thread_pointer())
      return lane;
  for (unsigned lane = 0; lane < MAX_LANES; lane++)
    if (lanes->all[lane].thread_pointer && !process_has_thread(lanes->all[lane].thread_id))
      return lane;
  unsigned lane = 0;
  while (lane < MAX_LANES && (lanes->all[lane].thread_pointer || !add_shards(lane)))
    lane++;
  return lane;
}

intptr_t lanes_attach(void) {
  struct lanes *lanes = this_process->lanes;
  unsigned lane = find_lane(lanes);
  if (lane == MAX_LANES)
    return 0;
  lanes->all[lane] = (struct lane){arch_thread_pointer(), process_thread_id()};
  for (struct image *image = this_process->images; image; image = image->next)
    if (image->slot.is_shared)
      shards_pass_on(&image->store, words_in(lane, image), arch_thread_pointer());
  return bias_of(lane);
}

void lanes_leave_parent(void) {
  struct lanes *lanes = this_process->lanes;
  int caller = process_thread_id();
  bool caller_forked = process_caller_forked();
  for (unsigned i = 0; lanes && i < MAX_LANES; i++) {
    struct lane *lane = &lanes->all[i];
    if (!lane->thread_pointer)
      continue;
    if (caller_forked && lane->thread_pointer != arch_thread_pointer())
      lane->thread_pointer = 0;
    lane->thread_id = caller_forked ? caller : (int)this_process->self.pid;
  }
}
