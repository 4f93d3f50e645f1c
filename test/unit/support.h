/* Helpers for all unit tests. Each test runs in an empty folder of its own. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include "invariants.h"
#include "sample.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

/* A list of paths that ends in NULL. */
#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

int enter_folder(void **state);
int leave_folder(void **state);

/* The warnings from the latest open, one per line. */
extern char warnings[4096];

/* Opens a profile with its inlined copies, and then lists its functions, as the `instr` command
 * does. */
fb_status try_open(const char *const *paths, fb_profile **profile, fb_error *error);

/* Opens a profile without listing its functions. It stays open until the test ends. */
fb_profile *open_paths(const char *const *paths);

/* Writes the buffer to a file, and frees it. */
void save(const char *path, fb_buffer bytes);
void save_sample(const char *path, const sample *made, forged_shard shard);

/* Saves sample_shard() of the unaltered sample. */
void save_plain_sample(const char *path);
void merge(const char *output, const char *const *paths);

const fb_function *only_function(fb_profile *profile, const char *name);
const fb_record *first_record(const fb_function *function, fb_kind kind);

void assert_refused(const char *const *paths, fb_status status, const char *message);
void assert_same_bytes(const char *left, const char *right);
void assert_same_profiles(const char *const *left, const char *const *right);

#endif
