#include "command.h"

#include <getopt.h>
#include <stdlib.h>

static const command merge_command;

static int merge(char **paths, int count, const char *output, bool copies) {
  fb_profile *profile = open_profile(paths, count, copies);
  if (!profile)
    return EXIT_FAILURE;
  fb_error error;
  fb_status status = fb_profile_write(profile, output, &error);
  fb_profile_close(profile);
  return status == FB_OK ? EXIT_SUCCESS : fail(error.message);
}

static int run(int argc, char **argv) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"no-copies", no_argument, NULL, 'n'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  const char *output = NULL;
  bool copies = true;
  for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
    if (code == 'o')
      output = optarg;
    else if (code == 'n')
      copies = false;
    else
      return code == 'h' ? show_help(&merge_command) : option_error(&merge_command, code, argv);
  }
  if (!output || !*output)
    return usage_error(&merge_command, "no output file given; name one with -o", NULL);
  if (optind == argc)
    return usage_error(&merge_command, "no feedback file or folder given", NULL);
  return merge(argv + optind, argc - optind, output, copies);
}

static const command merge_command = {
    .name = "merge",
    .summary = "Sum feedback into one compressed, checksummed file",
    .arguments = "[--no-copies] -o FILE PATH...",
    .help = "Sums the feedback files and folders into one compressed, checksummed file.\n\n"
            "  -o, --output FILE  The file to write, which may be one of the inputs\n"
            "  --no-copies        Leave out the separate counts of inlined copies\n"
            "  -h, --help         Show this help\n",
    .run = run};
REGISTER_COMMAND(merge_command)
