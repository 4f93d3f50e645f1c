/* Orders the functions that ran but are not hot, so that starting the program touches few pages.
 * The linker itself orders the hot ones, by the call graph that LLVM gives it. */
#ifndef INSTR_LINK_FUNCTION_ORDER_H
#define INSTR_LINK_FUNCTION_ORDER_H

#include <instr/feedback.h>

/* Lists their names in the order in which they first ran, for lld's --symbol-ordering-file. Returns
 * false if it cannot, and then the link does without. */
bool write_function_order(fb_profile *profile, const char *path);

#endif
