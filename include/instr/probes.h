/* The probes that `probes=calls` leaves in a program. `pu` is the function's handle, and ids count
 * from 0 for each kind of site in each function. Names from Open64 have Open64's signatures. */
#ifndef INSTR_PROBES_H
#define INSTR_PROBES_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void __profile_invoke(void *pu, int32_t id);
void __profile_branch(void *pu, int32_t id, bool taken);

/* Follows the right operand. `taken` means that it was false for `&&`, or true for `||`. */
void __profile_short_circuit(void *pu, int32_t id, bool taken);

/* An arrival at a loop, and the start of each trip. */
void __profile_loop(void *pu, int32_t id);
void __profile_loop_iter(void *pu, int32_t id);

/* A trip starts, or the loop's test fails. `first` means that this arrival has made no trip yet.
 * The caller keeps that flag, so recursion and threads cannot confuse it. */
void __profile_loop_first(void *pu, int32_t id, bool first);
void __profile_loop_exit(void *pu, int32_t id, bool first);

/* A switch went to its default (0) or to case `index - 1`, however wide its selector is. */
void __profile_switch_case(void *pu, int32_t id, int32_t index);

/* An `index` outside 0 to `target_count - 1` counts as the default. */
void __profile_compgoto(void *pu, int32_t id, int32_t index, int32_t target_count);

void __profile_call_entry(void *pu, int32_t id);
void __profile_call_exit(void *pu, int32_t id);

/* Precedes a tail call, in place of an exit probe after it. */
void __profile_call_tail(void *pu, int32_t id);

void __profile_icall(void *pu, int32_t id, void *target);
void __profile_value(void *pu, int32_t id, int64_t value);

/* Counts a block or edge whose count does not follow from the other probes. */
void __profile_flow(void *pu, int32_t id);

#ifdef __cplusplus
}
#endif
#endif
