/* Exports Open64's version 2 file. The reader library does the conversion; this file tells the user
 * what that format cannot hold. */
#include "api/open64_convert.h"
#include "export/export.h"
#include "support/messages.h"

#include <inttypes.h>

static void warn_of(uint64_t count, const char *loss) {
  if (count)
    fprintf(stderr, "instr: warning: %s: %" PRIu64 "\n", loss, count);
}

static void warn_of_losses(const open64_losses *losses, uint64_t rounded) {
  warn_of(losses->other_phases, "dropped functions of other phases, which --phase can choose");
  warn_of(losses->namesakes, "dropped functions with the name and file of a hotter one");
  warn_of(losses->records, "dropped records that version 2 has no place for in this phase");
  warn_of(losses->entries, "dropped values and call targets beyond a site's 10 hottest");
  warn_of(losses->target_names, "dropped names of call targets that have no probes");
  warn_of(rounded, "rounded counts that a 32-bit float cannot hold");
}

/* Prints why, and returns -1, if the profile lacks the phase that was asked for. */
static int choose_phase(const fb_profile *profile) {
  uint32_t phases = fb_profile_phases(profile);
  int wanted = export_phase();
  if (wanted < 0)
    return phases ? __builtin_ctz(phases) : FB_PHASE_SOURCE;
  if (!phases || phases >> wanted & 1)
    return wanted;
  fail("the feedback has nothing of that phase");
  return -1;
}

static bool write_open64(FILE *out, fb_profile *profile, const fb_function *const *functions,
                         size_t count) {
  (void)functions, (void)count;
  int phase = choose_phase(profile);
  if (phase < 0)
    return false;
  Fb_File_Info file = {0};
  open64_losses losses = {0};
  fb_buffer bytes = {0};
  uint64_t rounded = 0;
  fb_error error;
  fb_status status = fb_open64_convert(profile, phase, &file, &losses, &error);
  if (status == FB_OK)
    status = fb_report(&error, "the export", fb_open64_encode(&file, &bytes, &rounded));
  if (status == FB_OK) {
    fwrite(bytes.bytes, 1, bytes.size, out);
    warn_of_losses(&losses, rounded);
  } else {
    fail(error.message);
  }
  fb_buffer_free(&bytes);
  fb_arena_free(&file.arena);
  return status == FB_OK;
}

static const export_format open64_format = {.name = "open64",
                                            .summary =
                                                "Open64's version 2 feedback file, of one phase",
                                            .has_phases = true,
                                            .write = write_open64};
REGISTER_FORMAT(open64_format)
