/* The file in which one process keeps its trace or its dead writes. No descriptor is kept for it,
 * so the program can close or reuse any. All of this needs the runtime's lock. */
#ifndef INSTR_RUNTIME_TRACE_FILE_H
#define INSTR_RUNTIME_TRACE_FILE_H

#include "process.h"
#include "abi/trace_abi.h"

struct run_file {
  char folder[PATH_MAX];
  char path[PATH_MAX];
  uint32_t process; /* That made it. */
};

/* Decides where the process's files go, unless that has been done. */
void run_file_choose_folder(struct run_file *file, const struct instr_site_module *module);

/* Makes "<program>-<pid><suffix>", or a like name that is free, and writes its header. These two
 * return a descriptor or a negated errno value. */
int run_file_create(struct run_file *file, const char *ident, const char *suffix);
int run_file_open(const struct run_file *file);

/* Takes the disk space, so that writing through a mapping cannot raise SIGBUS. */
int run_file_extend(int fd, uint64_t offset, uint64_t size);

/* Says that `what` stopped because of the negated errno value `error`. */
void run_file_warn(const struct run_file *file, const char *what, int error);

/* The path of the image that holds `address`. It lasts until the next call. */
const char *image_path(const void *address);

#endif
