/* Gives the linker each object's IR in place of its machine code. */
#ifndef INSTR_LINK_EXTRACT_H
#define INSTR_LINK_EXTRACT_H

#include "link/survey.h"

/* Writes a stand-in for input number `input` in the folder `scratch`: a bitcode file for an object,
 * or for an archive another with the same name and members. Returns its path, or NULL. Unless
 * `optimiser` is empty, it is a command of `opt` that each bitcode file goes through. */
char *extract_input(const link_line *line, const survey *found, size_t input, const char *scratch,
                    const word_list *optimiser);

/* Makes a scratch file. Returns false, and prints nothing, if it cannot. */
bool write_bytes(const char *path, const char *bytes, size_t size);

#endif
