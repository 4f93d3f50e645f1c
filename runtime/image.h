/* The runtime's state for one executable or shared library.
 *
 * An image's last destructor runs both at dlclose and at exit, and cannot tell which. After exit
 * begins, other destructors and threads still count. So the state and its blocks are never freed:
 * they are retired, and taken up again if the same build is loaded once more. */
#ifndef INSTR_RUNTIME_IMAGE_H
#define INSTR_RUNTIME_IMAGE_H

#include "blocks.h"
#include "homes.h"
#include "labels.h"
#include "targets.h"

struct image {
  uint64_t seal; /* Lets another copy of the runtime recognise the state. */
  struct image *next;
  struct process *process;

  /* These point into the image, which may be gone once it is retired. */
  struct instr_image *anchor;
  uint64_t *section; /* The words that a bias of 0 counts in. */
  uintptr_t begin;
  uintptr_t end;
  bool is_arena; /* Hand-written probes count in it; see declare.h. */
  bool retired;
  bool holds_runtime; /* `process` is unloaded with it. */

  uint64_t period; /* Random; changes when the counts start again from nothing. */
  _Atomic uint32_t latest_stamp;
  struct head head;
  struct blocks blocks;
  struct home home;
  struct labels *labels;
  char stem[STEM_SIZE];
  struct tally tally;
  struct target_cache targets;
};

/* A retired image is still loaded while the process exits. */
bool image_is_loaded(const struct image *image);

/* Starts this copy of the runtime, unless that has been done. */
void runtime_start(void);

/* Takes the lock, and first moves a forked child to blocks of its own. */
uint64_t runtime_lock(struct process *process);

/* Registers an image that is in no loaded object, and gives it a block. Needs the lock. Returns
 * false if memory is out. */
bool image_register_arena(struct instr_image *anchor, const char *file_prefix);

/* Moves what was counted with a bias of 0 to the calling thread's block. Needs the lock. */
void image_drain(struct image *image);

#endif
