// The fast paths of libstdc++'s functions give its results, and its exceptions still arrive.
// RUN: %check_transform library %t %s -std=c++17
// RUN: cat %t.s %S/Inputs/require-enabled.s | %clangxx -x assembler - -o %t.on -lm && %t.on > /dev/null
#include "../support/program.h"

#include <set>
#include <sstream>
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

// A buffer that shows when it is flushed.
struct Watched : std::stringbuf {
  int sync() override {
    note(in_avail());
    return 0;
  }
};

// REMARK-DAG: library: std::istream::peek
// REMARK-DAG: library: std::istream::get
// REMARK-DAG: library: std::ostream::put
APART void useStream(std::iostream &stream, std::ostream &other) {
  char c = 0;
  if (!below(20)) {
    stream.tie(below(4) ? nullptr : &other);
    stream.flags(below(4) ? std::ios::skipws : std::ios::unitbuf);
    stream.clear(below(8) ? std::ios::goodbit : std::ios::eofbit);
  }
  for (unsigned count = below(7); count; count--)
    stream.put(static_cast<char>(below(256)));
  note(stream.get());
  note(stream.gcount());
  note(stream.peek());
  note(stream.gcount());
  note(stream.get(c).rdstate());
  note(c);
}

struct Root {
  virtual ~Root() = default;
};
struct Side {
  virtual ~Side() = default;
  long data = 0;
};
void cast(Root *root, const Side *side);
struct Left : virtual Root {
  Left() { cast(this, nullptr); }
};
struct Right : virtual Root, Side {
  Right() { cast(this, this); }
};
struct Both : Left, Right {};
struct Hidden : Left, private Side {
  Side *side() { return this; }
};
template <int N> struct Numbered : Numbered<N - 1> {
  Numbered() { cast(this, this); }
};
template <> struct Numbered<0> : Both {};

template <class To, class From> static void noteCast(From *from) {
  const auto *to = reinterpret_cast<const char *>(dynamic_cast<const To *>(from));
  note(to ? to - reinterpret_cast<const char *>(from) : 1);
}

// REMARK-DAG: library: __dynamic_cast
APART void cast(Root *root, const Side *side) {
  noteCast<Left>(root);
  noteCast<Side>(root);
  noteCast<Both>(root);
  noteCast<Numbered<6>>(root);
  noteCast<Root>(side);
  noteCast<Hidden>(side);
}

int main(int count, char **) {
  random_state = count;
  std::set<unsigned> numbers;
  Watched buffers[2];
  std::iostream stream(&buffers[0]);
  std::ostream tied(&buffers[1]);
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
    useStream(stream, tied);
    Hidden hidden;
    cast(&hidden, hidden.side());
    // Each of its constructors sees another type.
    if (round % 20 == 0)
      const Numbered<12> numbered;
  }
  report("libstdc++");
}
