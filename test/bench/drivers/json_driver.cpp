// For each line: parses it, walks it, edits a copy, and writes that as text and as CBOR.
#include "driver.h"
#include <nlohmann/json.hpp>

using nlohmann::json;

static double weigh(const json &value) {
  if (value.is_number())
    return value.get<double>();
  if (value.is_string())
    return value.get_ref<const std::string &>().size();
  double sum = 0;
  if (value.is_structured())
    for (const json &child : value)
      sum += weigh(child);
  return sum;
}

static void work(const char *input, size_t size) {
  unsigned long long hash = 0;
  for (const char *line = input, *end; line < input + size; line = end + 1) {
    end = line + strcspn(line, "\n");
    const json record = json::parse(line, end);
    json edited = record;
    edited["weight"] = weigh(record);
    edited.erase(edited.begin());
    const std::string text = edited.dump(edited.size() % 4 ? -1 : 2);
    hash = digest(hash, text.data(), text.size());
    require(json::from_cbor(json::to_cbor(edited)) == edited, "CBOR round trip");
  }
  printf("%llx\n", hash);
}

// NOLINTNEXTLINE(bugprone-exception-escape): bad input should end the run.
int main(int argc, char **argv) {
  return drive(argc, argv);
}
