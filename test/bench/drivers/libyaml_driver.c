/* Loads each document of a stream and writes it out again. */
#include "driver.h"
#include <yaml.h>

static int write_digest(void *context, unsigned char *data, size_t size) {
  unsigned long long *hash = context;
  *hash = digest(*hash, data, size);
  return 1;
}

static void work(const char *input, size_t size) {
  yaml_parser_t parser;
  yaml_emitter_t emitter;
  unsigned long long documents = 0, hash = 0;
  require(yaml_parser_initialize(&parser) && yaml_emitter_initialize(&emitter), "out of memory");
  yaml_parser_set_input_string(&parser, (const unsigned char *)input, size);
  yaml_emitter_set_output(&emitter, write_digest, &hash);
  yaml_emitter_set_unicode(&emitter, 1);
  for (bool more = true; more; documents += more) {
    yaml_document_t document;
    require(yaml_parser_load(&parser, &document), "yaml_parser_load");
    more = yaml_document_get_root_node(&document);
    /* This frees the document. An empty one closes the stream. */
    require(yaml_emitter_dump(&emitter, &document), "yaml_emitter_dump");
  }
  printf("%llu documents, %llx\n", documents, hash);
  yaml_emitter_delete(&emitter);
  yaml_parser_delete(&parser);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
