#include "export/export.h"
#include "analysis/records.h"

#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/output.h"
#include "support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const command export_command;
static const export_format **formats;
static size_t format_count;
static extras found_extras;
static int phase = -1;

int export_phase(void) {
  return phase;
}

static bool parse_phase(const char *text) {
  uint64_t number = 0;
  if (!parse_decimal(text, '\0', &number) || number >= FB_PHASES)
    return false;
  phase = (int)number;
  return true;
}

void register_format(const export_format *format) {
  formats = (const export_format **)checked(
      realloc((void *)formats, (format_count + 1) * sizeof *formats));
  formats[format_count++] = format;
}

const extras *export_extras(void) {
  return &found_extras;
}

static const export_format *find_format(const char *name) {
  for (size_t i = 0; i < format_count; i++)
    if (strcmp(formats[i]->name, name) == 0)
      return formats[i];
  return NULL;
}

static int show_formats(void) {
  show_help(&export_command);
  puts("\nFormats:");
  for (size_t i = 0; i < format_count; i++)
    printf("  %-15s%s\n", formats[i]->name, formats[i]->summary);
  return EXIT_SUCCESS;
}

static bool write_format(FILE *out, fb_profile *profile, const void *context) {
  const export_format *format = context;
  size_t count = 0;
  const fb_function *const *functions = NULL;
  if (!list_functions_with_lines(profile, &functions, &count))
    return false;
  return format->write(out, profile, functions, count);
}

static int run(int argc, char **argv) {
  static const struct option options[] = {{"to", required_argument, NULL, 't'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"phase", required_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  const char *name = NULL;
  const char *output = "-";
  for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
    if (code == 't')
      name = optarg;
    else if (code == 'o')
      output = optarg;
    else if (code != 'p')
      return code == 'h' ? show_formats() : option_error(&export_command, code, argv);
    else if (!parse_phase(optarg))
      return usage_error(&export_command, "--phase takes a number from 0 to 4, not", optarg);
  }
  if (!name)
    return usage_error(&export_command, "no format given; name one with --to", NULL);
  const export_format *format = find_format(name);
  if (!format)
    return usage_error(&export_command, "unknown format", name);
  if (phase >= 0 && !format->has_phases)
    return usage_error(&export_command, "--phase does not apply to", name);
  if (!*output)
    return usage_error(&export_command, "the output file's name is empty", NULL);
  if (optind == argc)
    return usage_error(&export_command, "no feedback file or folder given", NULL);
  fb_profile *profile = format->has_extras
                            ? open_profile_and_extras(argv + optind, argc - optind, &found_extras)
                            : open_profile(argv + optind, argc - optind, false);
  int status = profile ? write_output(output, profile, write_format, format) : EXIT_FAILURE;
  fb_profile_close(profile);
  close_extras(&found_extras);
  return status;
}

static const command export_command = {
    .name = "export",
    .summary = "Write feedback in another tool's format",
    .arguments = "--to=FORMAT [--phase=N] [-o FILE] PATH...",
    .help = "Writes the sum of the feedback files and folders in another tool's format.\n\n"
            "  --to=FORMAT        One of the formats below\n"
            "  -o, --output FILE  The file to write; by default, or with -, standard output\n"
            "  --phase=N          For open64: the phase to write; by default the earliest\n"
            "  -h, --help         Show this help\n",
    .run = run};
REGISTER_COMMAND(export_command)
