/* Lets an instrumented program control its own feedback. Link with -linstr.
 *
 * Each call covers every instrumented image (executable or shared library) of the calling process,
 * and no other process. Other threads may keep running. The counts of a function that is running
 * during a call can be off by one, as after a crash. Each call returns 0 or an errno value, and
 * leaves errno itself unchanged. After a failure, some images may have been dealt with and others
 * not. Do not call these functions from a signal handler. */
#ifndef INSTR_CONTROL_H
#define INSTR_CONTROL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Forgets what this process has counted in the current folder. Other runs' counts stay.
 * Fails with ENOMEM, or with EBUSY in a child that has had to share its parent's counters. */
int instr_reset_counts(void);

/* Writes what this process has counted since it started, last reset or last changed folder, as one
 * file per image in `folder`, which is made when missing. Counting goes on. A later snapshot of the
 * same counts replaces the earlier one, so the folder never holds a count twice.
 * Fails with EINVAL if `folder` is NULL, empty or the one being counted in, or with the file
 * system's error. */
int instr_write_snapshot(const char *folder);

/* Sends counts from now on to `folder`, which is made when missing. That includes images loaded
 * and children forked later. Earlier counts stay where they are.
 * Fails with EINVAL if `folder` is NULL or empty, or with the file system's error; an image that
 * could not move goes on counting where it did. */
int instr_set_folder(const char *folder);

#ifdef __cplusplus
}
#endif
#endif
