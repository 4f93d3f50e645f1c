/* Declares Open64's probes, with Open64's signatures, and a few more. The plugin's `probes=calls`
 * leaves calls of them in a program, and any program may call them by hand. Link with -linstr.
 *
 * `pu` is a function's handle, and ids start at 0 for each kind of site in each function. Every
 * call is thread-safe. Calls with a bad handle or id are ignored, and the first of them is
 * reported. */
#ifndef INSTR_PROBES_H
#define INSTR_PROBES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Setting up. Each call is cheap to repeat, and only the first for a table takes effect.
 * ---- */

/* `output_name` is the feedback folder. With `unique_name` it is instead a prefix for the files'
 * paths, unless it is an existing folder or ends in a slash. INSTR_FEEDBACK overrides the folder.
 * `phase` is from 0 to 3. */
void __profile_init(char *output_name, int phase, int unique_name);

/* Returns the function's handle. Indirect calls to `address` are recorded under this function's
 * name. */
void *__profile_pu_init(char *source_file, char *pu_name, long address, int32_t pu_size,
                        int32_t checksum);

/* This call is never needed, since the counts are always in their file. Counting continues after
 * it. */
void __profile_finish(void);

void __profile_invoke_init(void *pu, int32_t count);
void __profile_branch_init(void *pu, int32_t count);
void __profile_loop_init(void *pu, int32_t count);
void __profile_short_circuit_init(void *pu, int32_t count);
void __profile_call_init(void *pu, int32_t count);
void __profile_icall_init(void *pu, int32_t count);
void __profile_value_init(void *pu, int32_t count);
void __profile_value_fp_bin_init(void *pu, int32_t count);

/* The arrays are copied, and do not include the defaults. `case_values` holds the values of all the
 * sites, one site after another. `total_cases` is unused. */
void __profile_switch_init(void *pu, int32_t count, int32_t *cases_per_site, int32_t total_cases,
                           int64_t *case_values);
void __profile_compgoto_init(void *pu, int32_t count, int32_t *targets_per_site);

/* ---- Counting ---- */

void __profile_invoke(void *pu, int32_t id);
void __profile_branch(void *pu, int32_t id, bool taken);

/* Call this after the right operand. `taken` means that it was false for `&&`, or true for `||`. */
void __profile_short_circuit(void *pu, int32_t id, bool taken);

/* These count an arrival at a loop, and the start of each trip. */
void __profile_loop(void *pu, int32_t id);
void __profile_loop_iter(void *pu, int32_t id);

/* Counts the last of the site's first `case_count` cases that equals `selector`, or the default. */
void __profile_switch(void *pu, int32_t id, int32_t selector, int32_t case_count);

/* Counts a switch that went to its default (index 0) or to case `index - 1`. It works for a
 * selector of any width. */
void __profile_switch_case(void *pu, int32_t id, int32_t index);

/* An `index` outside 0 to `target_count - 1` counts as the default. */
void __profile_compgoto(void *pu, int32_t id, int32_t index, int32_t target_count);

void __profile_call_entry(void *pu, int32_t id);
void __profile_call_exit(void *pu, int32_t id);

/* Call this before a tail call, instead of calling an exit probe after it. */
void __profile_call_tail(void *pu, int32_t id);

void __profile_icall(void *pu, int32_t id, void *target);
void __profile_value(void *pu, int32_t id, int64_t value);

/* Counts the operands of a floating-point multiplication. */
void __profile_value_fp_bin(void *pu, int32_t id, double left, double right);

/* ---- The probes of Open64's code generator, which belong to phase 4 ---- */

/* Open64 names these two __profile_init and __profile_pu_init as well. `name` is "<source
 * file>/<function>". That same pointer is returned, and is the handle that __profile_edge takes. */
void __profile_cg_init(char *output_name, int phase);
char *__profile_cg_pu_init(char *name, int32_t edge_count);
void __profile_edge(char *name, uint32_t id);

void *__value_profile_pu_init(char *output_name, char *name, int phase, uint32_t count);
void __value_profile_invoke(void *pu, uint32_t id, uint64_t value);

/* Stride ids count from 1. */
void *__stride_profile_pu_init(char *output_name, char *name, int phase, uint32_t count);
void __stride_profile_invoke(void *pu, uint32_t id, uint64_t address);

/* ---- Only for the plugin's handles ---- */

/* These count the start of a trip, and the failure of the loop's test. `first` means that the loop
 * has made no trip since it was entered. The caller keeps that flag, so recursion and threads
 * cannot confuse it. */
void __profile_loop_first(void *pu, int32_t id, bool first);
void __profile_loop_exit(void *pu, int32_t id, bool first);

/* Counts a block or edge whose count does not follow from the other probes. */
void __profile_flow(void *pu, int32_t id);

#ifdef __cplusplus
}
#endif
#endif
