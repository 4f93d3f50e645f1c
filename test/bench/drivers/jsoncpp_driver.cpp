// Parses a record on each line, edits a copy, and writes both: one compact and one indented.
#include "driver.h"
#include <jsoncpp/json/json.h>
#include <memory>

static void edit(Json::Value &value) {
  if (value.isDouble())
    value = value.asLargestInt() / 2;
  for (Json::Value &child : value)
    edit(child);
  if (value.isObject())
    value["fields"] = value.size();
}

static void work(const char *input, size_t size) {
  (void)size;
  std::unique_ptr<Json::CharReader> reader(Json::CharReaderBuilder().newCharReader());
  Json::StreamWriterBuilder indented, compact;
  compact["indentation"] = "";
  unsigned long long changed = 0, hash = 0;
  for (const char *end; (end = strchr(input, '\n')); input = end + 1) {
    Json::Value record;
    require(reader->parse(input, end, &record, nullptr), "parse");
    Json::Value copy = record;
    edit(copy);
    changed += copy != record;
    std::string text = Json::writeString(compact, record) + Json::writeString(indented, copy);
    hash = digest(hash, text.data(), text.size());
  }
  printf("%llu changed, %llx\n", changed, hash);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
