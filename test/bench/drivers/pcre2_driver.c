/* Finds every match of each pattern, line by line as grep does, with the interpreter. */
#include "driver.h"
#include <pcre2.h>

static void search(const pcre2_code *code, const char *text) {
  pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
  require(match, "out of memory");
  const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
  unsigned long long matches = 0, hash = 0;
  for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
    for (size_t at = 0; pcre2_match(code, (PCRE2_SPTR)text, end - text, at, 0, match, NULL) > 0;) {
      require(span[1] > span[0], "a pattern matches the empty string");
      hash = digest(hash, text + span[0], span[1] - span[0]);
      matches++;
      at = span[1];
    }
  }
  printf("%llu matches, %llx\n", matches, hash);
  pcre2_match_data_free(match);
}

static void work(const char *input, size_t size) {
  (void)size;
  const char *text = strstr(input, "\n\n");
  require(text, "no empty line after the patterns");
  while (input < text) {
    size_t length = strcspn(input, "\n"), offset;
    int error;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)input, length, 0, &error, &offset, NULL);
    require(code, "pcre2_compile");
    search(code, text + 2);
    pcre2_code_free(code);
    input += length + 1;
  }
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
