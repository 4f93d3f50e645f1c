/* Gives the linker each object's IR in place of its machine code. */
#ifndef INSTR_LINK_EXTRACT_H
#define INSTR_LINK_EXTRACT_H

#include "link/survey.h"

/* Writes a stand-in under `scratch` for each input that has IR, and adds their paths to `stand_ins`
 * in order. An object gets a bitcode file, and an archive another with the same name and members.
 * Unless `optimiser` is empty, it is an `opt` command that all the bitcode goes through. */
bool extract_inputs(const link_line *line, const survey *found, const char *scratch,
                    const word_list *optimiser, word_list *stand_ins);

/* Makes a scratch file. Returns false, and prints nothing, if it cannot. */
bool write_bytes(const char *path, const char *bytes, size_t size);

#endif
