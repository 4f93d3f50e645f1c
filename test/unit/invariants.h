#ifndef TEST_INVARIANTS_H
#define TEST_INVARIANTS_H

#include <instr/feedback.h>

/* Aborts, which both cmocka and libFuzzer report. */
#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : requirement_failed(#condition, __FILE__, __LINE__))

_Noreturn void requirement_failed(const char *condition, const char *file, int line);

/* Requires what <instr/feedback.h> promises of a profile that can be listed, and returns everything
 * that it shows as text, for comparing. The caller frees the text. */
char *describe_profile(fb_profile *profile);

#endif
