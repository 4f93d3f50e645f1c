/* Inside the library a failure is a static string that gives its cause, and NULL is success.
 * The public calls turn it into a status and a message. */
#ifndef FB_SUPPORT_ERROR_H
#define FB_SUPPORT_ERROR_H

#include <instr/feedback.h>

typedef const char *fb_problem;

/* Callers recognise these problems by their addresses. Any other problem means that the file is
 * damaged. */
extern const char fb_no_memory[];
extern const char fb_not_feedback[];
extern const char fb_other_version[];
extern const char fb_other_byte_order[];
extern const char fb_other_pu_header[];
extern const char fb_too_large[];
extern const char fb_newer_feature[];
extern const char fb_not_a_file[];
extern const char fb_no_feedback[];
extern const char fb_counts_missing[];
extern const char fb_counters_shared[];
extern const char fb_sum_beside_parts[];

/* Returns the problem for the current errno, and saves errno so that cleaning up cannot change the
 * cause that is reported. */
__attribute__((returns_nonnull)) fb_problem fb_system_problem(void);

/* That errno belongs to one thread. These two carry it to another that is to report the problem. */
int fb_saved_errno(void);
void fb_save_errno(int number);

bool fb_is_missing_file(fb_problem problem);

/* Turns a problem into a status and a message. Returns FB_OK if there is no problem. `error` may be
 * NULL. */
fb_status fb_report(fb_error *error, const char *path, fb_problem problem);

#endif
