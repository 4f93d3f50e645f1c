/* Turns Markdown pages into HTML, as a site generator does, and reformats every fourth one. A form
 * feed ends each page. */
#include "driver.h"
#include <cmark.h>

static unsigned long long digest_and_free(unsigned long long hash, char *text) {
  hash = digest(hash, text, strlen(text));
  free(text);
  return hash;
}

static void work(const char *input, size_t size) {
  (void)size;
  unsigned long long pages = 0, hash = 0;
  for (const char *end; (end = strchr(input, '\f')); input = end + 1) {
    cmark_node *page = cmark_parse_document(input, end - input, CMARK_OPT_SMART);
    hash = digest_and_free(hash, cmark_render_html(page, CMARK_OPT_DEFAULT));
    if (pages++ % 4 == 0)
      hash = digest_and_free(hash, cmark_render_commonmark(page, CMARK_OPT_DEFAULT, 80));
    cmark_node_free(page);
  }
  printf("%llu pages, %llx\n", pages, hash);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
