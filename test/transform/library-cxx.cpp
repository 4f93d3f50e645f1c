// The fast paths of libstdc++'s functions give its results, and its exceptions still arrive.
// RUN: %check_transform library %t %s -std=c++17
#include "../support/program.h"

#include <set>
#include <stdexcept>
#include <string>

static int sign(int value) {
  return (value > 0) - (value < 0);
}

static std::string anyText() {
  std::string text(below(2) ? below(4) : below(50), 'a');
  for (char &c : text)
    c = "a \t\xe9"[below(2) ? 0 : below(5)];
  return text;
}

// CHECK: instr.enabled
// REMARK-COUNT-4: library: std::string::compare
// REMARK: library: std::string::find_first_not_of
APART void look(const std::string &a, const std::string &b) {
  const size_t start = below(200) ? below(a.size() + 1) : a.size() + 1;
  const size_t size = below(4) ? below(20) : std::string::npos;
  note(sign(a.compare(b.c_str())));
  try {
    note(sign(a.compare(start, size, b)));
  } catch (const std::out_of_range &) {
    note(7);
  }
  try {
    note(sign(a.compare(start, size, b.c_str())));
    note(a.compare(start, 2, "a ") == 0);
  } catch (const std::out_of_range &) {
    note(8);
  }
  note(sign(a.compare(b)));
  note(a.find_first_not_of("a ", start));
}

// A string may be given a part of itself.
// REMARK-DAG: library: std::string::_M_append
// REMARK-DAG: library: std::string::_M_assign
// REMARK-DAG: library: std::string::_M_replace was
// REMARK-DAG: library: std::string::_M_replace_aux
APART void change(std::string &text, const std::string &other) {
  const size_t start = below(other.size() + 1);
  const size_t size = below(other.size() - start + 1);
  const size_t place = below(2) ? text.size() : below(text.size() + 1);
  switch (below(5)) {
  case 0:
    text.append(other.data() + start, size);
    break;
  case 1:
    text = other;
    break;
  case 2:
    text.assign(other.data() + start, size);
    break;
  case 3:
    text.replace(place, below(9), other.data() + start, size);
    break;
  default:
    text.insert(place, below(3), 'f');
  }
  note_bytes(text.c_str(), text.size() + 1);
  note(text.capacity());
}

// REMARK-DAG: library: std::_Rb_tree_increment
APART void walk(const std::set<unsigned> &numbers) {
  for (const unsigned number : numbers)
    note(number);
}

int main(int count, char **) {
  random_state = count;
  std::set<unsigned> numbers;
  for (int round = 0; round < 40000; round++) {
    std::string text = anyText();
    const std::string other = anyText();
    look(text, other);
    change(text, other);
    change(text, below(2) ? text : other);
    if (!below(10))
      numbers.clear();
    numbers.insert(below(100));
    walk(numbers);
  }
  report("libstdc++");
}
