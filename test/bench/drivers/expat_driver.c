/* Parses a document in pieces, as if from a socket, with and without namespaces. */
#include "driver.h"
#include <expat.h>

enum { PIECE = 16384 };

static void on_text(void *data, const char *text, int length) {
  unsigned long long *hash = data;
  *hash = digest(*hash, text, length);
}

static void on_name(void *data, const char *name) {
  on_text(data, name, (int)strlen(name));
}

static void on_start(void *data, const char *name, const char **attributes) {
  on_name(data, name);
  while (*attributes)
    on_name(data, *attributes++);
}

static void parse(XML_Parser parser, const char *input, size_t size) {
  unsigned long long hash = 0;
  require(parser, "out of memory");
  XML_SetHashSalt(parser, 1);
  XML_SetUserData(parser, &hash);
  XML_SetElementHandler(parser, on_start, on_name);
  XML_SetCharacterDataHandler(parser, on_text);
  for (size_t at = 0; at < size; at += PIECE) {
    bool last = size - at <= PIECE;
    require(XML_Parse(parser, input + at, last ? size - at : PIECE, last) == XML_STATUS_OK,
            "XML_Parse");
  }
  printf("%llx\n", hash);
  XML_ParserFree(parser);
}

static void work(const char *input, size_t size) {
  parse(XML_ParserCreate(NULL), input, size);
  parse(XML_ParserCreateNS(NULL, '|'), input, size);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
