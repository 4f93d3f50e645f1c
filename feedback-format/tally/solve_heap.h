/* Turns the words of a build's heap module into calling contexts in the store. abi/heap_abi.h
 * describes the first, and model/heap.h the second. */
#ifndef FB_TALLY_SOLVE_HEAP_H
#define FB_TALLY_SOLVE_HEAP_H

#include "abi/heap_abi.h"
#include "tally/build.h"

static inline bool fb_is_heap_module(const fb_build_module *module) {
  return !module->is_declared && !module->table.function_count &&
         module->counter_count == INSTR_HEAP_COUNTERS &&
         module->value_table_count == INSTR_HEAP_TABLES;
}

/* Adds the accepted words of `module`. Returns false if memory ran out. */
bool fb_solve_heap(const fb_build *build, const fb_build_module *module, fb_store *store);

#endif
