// Parses a document, queries it with XPath, edits it and writes it out.
#include "driver.h"
#include <pugixml.hpp>

namespace {
struct DigestWriter : pugi::xml_writer {
  unsigned long long hash = 0;
  void write(const void *data, size_t size) override { hash = digest(hash, data, size); }
};
} // namespace

static void work(const char *input, size_t size) {
  pugi::xml_document document;
  require(document.load_buffer(input, size), "load_buffer");
  for (const char *query : {"count(//item[@id > 5000 and @kind])", "sum(//group/item/@id)",
                            "count(//note[contains(., 'tion')] | //title[not(*)])",
                            "count(//group[count(item) > 1]/*[last()]/ancestor::item)",
                            "count(//*[starts-with(@name, 'a') or string-length(@ref) > 6])"})
    printf("%.0f\n", pugi::xpath_query(query).evaluate_number(document));
  for (const pugi::xpath_node &found : document.select_nodes("//link")) {
    pugi::xml_node link = found.node();
    link.append_attribute("bucket") = link.attribute("id").as_int() % 16;
    link.remove_attribute("kind");
    link.append_child("seen").text() = link.parent().name();
  }
  DigestWriter writer;
  document.save(writer);
  printf("%llx\n", writer.hash);
}

// NOLINTNEXTLINE(bugprone-exception-escape): bad input should end the run.
int main(int argc, char **argv) {
  return drive(argc, argv);
}
