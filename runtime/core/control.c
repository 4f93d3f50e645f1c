/* The functions of <instr/control.h>. */
#include "core/fork.h"
#include "core/register.h"
#include "core/start.h"
#include "os/strings.h"
#include "storage/snapshot.h"

#pragma GCC visibility push(default)
#include <instr/control.h>
#pragma GCC visibility pop

struct request {
  int (*apply)(struct image *image, const struct request *request);
  char *folder; /* Absolute; NULL if the request has none. */
  bool is_new_default;
};

static int apply_everywhere(const struct request *request) {
  int saved_errno = errno;
  runtime_start();
  uint64_t signals = runtime_lock();
  int error = 0;
  for (struct image *image = this_process->images; image && !error; image = image->next) {
    image_drain(image);
    error = request->apply(image, request);
  }
  if (!error && request->is_new_default)
    bytes_copy(this_process->chosen_folder, request->folder, PATH_MAX);
  process_unlock(signals);
  errno = saved_errno;
  return -error;
}

static int apply_with_folder(struct request *request, const char *folder) {
  if (!folder || !folder[0])
    return EINVAL;
  request->folder = sys_map_zeros(NULL, PATH_MAX);
  if (!request->folder)
    return ENOMEM;
  int error = -absolute_path(NULL, folder, request->folder);
  if (!error)
    error = apply_everywhere(request);
  sys_unmap(request->folder, PATH_MAX);
  return error;
}

static int start_period(struct image *image, int error) {
  if (!error) {
    image->store.period = process_random();
    image->store.was_rescued = false;
  }
  return error;
}

static int reset_image(struct image *image, const struct request *request) {
  (void)request;
  return start_period(image, shards_reset(&image->store));
}

static int snapshot_image(struct image *image, const struct request *request) {
  return snapshot_write(&image->store, request->folder);
}

static int move_image(struct image *image, const struct request *request) {
  return start_period(image, shards_move(&image->store, request->folder));
}

int instr_reset_counts(void) {
  return apply_everywhere(&(struct request){.apply = reset_image});
}

int instr_write_snapshot(const char *folder) {
  return apply_with_folder(&(struct request){.apply = snapshot_image}, folder);
}

int instr_set_folder(const char *folder) {
  return apply_with_folder(&(struct request){.apply = move_image, .is_new_default = true}, folder);
}
