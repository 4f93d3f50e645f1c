/* Converts a profile's functions to Open64's records. */
#ifndef FB_API_OPEN64_CONVERT_H
#define FB_API_OPEN64_CONVERT_H

#include "open64/file.h"

/* Counts what a conversion had to leave out. Code that never ran is not counted. */
typedef struct {
  uint64_t other_phases; /* Functions that belong to another phase. */
  uint64_t namesakes;    /* Functions that have the same full name as a hotter one. */
  uint64_t records;      /* Records of kinds that Open64 does not have in this phase. */
  uint64_t entries;      /* Values and call targets beyond a record's ten hottest. */
  uint64_t target_names; /* Names of call targets that have no PU. */
} open64_losses;

/* Fills `file` with the records of the functions that belong to `phase` and that ran, and indexes
 * it. The result stays valid after the profile is closed. */
fb_status fb_open64_convert(fb_profile *profile, int phase, Fb_File_Info *file,
                            open64_losses *losses, fb_error *error);

#endif
