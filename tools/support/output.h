/* Writes the one file that a subcommand makes from a profile. */
#ifndef INSTR_SUPPORT_OUTPUT_H
#define INSTR_SUPPORT_OUTPUT_H

#include <instr/feedback.h>
#include <stdio.h>

/* Writes to `out`, a seekable stream in memory. On failure, prints why and returns false. */
typedef bool output_writer(FILE *out, fb_profile *profile, const void *context);

/* `path` is replaced only by a complete file, and never if it is one of the profile's inputs or
 * main source files. "-" is standard output. Returns the exit code. */
int write_output(const char *path, fb_profile *profile, output_writer *writer, const void *context);

#endif
