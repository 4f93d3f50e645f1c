#include "support/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

const char fb_no_memory[] = "out of memory";
const char fb_not_feedback[] = "not a feedback file";
const char fb_other_version[] = "unsupported format version; this release reads versions 2 to 4";
const char fb_other_byte_order[] = "written in big-endian byte order, which is not supported";
const char fb_other_pu_header[] =
    "a version 2 file whose PU header size is not 152 bytes, as it is in Open64 for x86-64";
const char fb_too_large[] = "too large for the 32-bit offsets of version 2";
const char fb_newer_feature[] = "written by a newer release, with a feature that this one lacks";
const char fb_not_a_file[] = "neither a regular file nor a folder";
const char fb_no_feedback[] = "the folder holds no usable feedback file";
const char fb_counts_missing[] =
    "some counts are missing: a process could not get room for them in "
    "this file, and has not saved them elsewhere";
const char fb_counters_shared[] =
    "some counts may be too low: threads or processes had to share their counters";
const char fb_sum_beside_parts[] =
    "left out as the sum of the .profraw files beside it; name it to have it read";

static const char system_problem[] = "system error";
static _Thread_local int system_error;

fb_problem fb_system_problem(void) {
  system_error = errno;
  return system_error == ENOMEM ? fb_no_memory : system_problem;
}

int fb_saved_errno(void) {
  return system_error;
}

void fb_save_errno(int number) {
  system_error = number;
}

bool fb_is_missing_file(fb_problem problem) {
  return problem == system_problem && system_error == ENOENT;
}

static fb_status status_of(fb_problem problem) {
  if (problem == fb_no_memory)
    return FB_ERR_NOMEM;
  if (problem == fb_other_version || problem == fb_newer_feature ||
      problem == fb_other_byte_order || problem == fb_other_pu_header || problem == fb_too_large)
    return FB_ERR_VERSION;
  if (problem == system_problem || problem == fb_not_a_file || problem == fb_no_feedback ||
      problem == fb_counts_missing || problem == fb_counters_shared ||
      problem == fb_sum_beside_parts)
    return FB_ERR_IO;
  return FB_ERR_FORMAT;
}

fb_status fb_report(fb_error *error, const char *path, fb_problem problem) {
  if (!problem)
    return FB_OK;
  fb_status status = status_of(problem);
  if (error) {
    bool damaged = status == FB_ERR_FORMAT && problem != fb_not_feedback;
    const char *cause = problem == system_problem ? strerror(system_error) : problem;
    (void)snprintf(error->message, sizeof error->message, "%.4096s: %s%s", path,
                   damaged ? "damaged: " : "", cause);
  }
  return status;
}
