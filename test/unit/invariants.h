#ifndef TEST_INVARIANTS_H
#define TEST_INVARIANTS_H

#include <instr/feedback.h>

/* Aborts if the condition is false. Both cmocka and libFuzzer report an abort. */
#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : requirement_failed(#condition, __FILE__, __LINE__))

_Noreturn void requirement_failed(const char *condition, const char *file, int line);

/* Checks that a profile keeps the promises of <instr/feedback.h>, and returns all of its contents
 * as text, for comparison. The caller frees the text. */
char *describe_profile(fb_profile *profile);

#endif
