/* Some or all of the functions of a profile. */
#ifndef INSTR_ANALYSIS_FUNCTION_LIST_H
#define INSTR_ANALYSIS_FUNCTION_LIST_H

#include <instr/feedback.h>

typedef struct {
  const fb_function *const *functions;
  size_t count;
} function_list;

#endif
