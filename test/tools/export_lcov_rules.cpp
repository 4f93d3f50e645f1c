// Code that never ran shares lines with code that did, which current genhtml calls inconsistent.
// REQUIRES: current-genhtml
// RUN: %{cxx} %s -o %t %runtime && %t
// RUN: %instr export --to=lcov -o %t.info %t.fb && FileCheck %s < %t.info
// RUN: %{genhtml} --branch-coverage -o %t.html %t.info | FileCheck %s --check-prefix=TOTALS
// RUN: %{genhtml} --branch-coverage --demangle-cpp -o %t.html %t.info
//
// All that never ran still counts as not covered.
// TOTALS: functions{{.*}}(4 of 9 functions)
// TOTALS: branches{{.*}}(6 of 20 branches)
// clang-format off
volatile int no, yes = 1;

struct Settings {
  int uncalled() const { return level; }
  int level = no + 1;
};

// CHECK: FN:[[#@LINE+1]],{{.*}}unused
int unused(const Settings &settings) { return settings.uncalled(); }

bool stop() { return no; }

int main() {
  auto several_lines = [](int x) {
    return x + 1;
  };
  int (*volatile one_line)(int) = [](int x) { return x ? 1 : 2; };
  if (no)
    several_lines(one_line(1));
  // CHECK: {{^}}DA:[[#@LINE+2]],1
  // CHECK: {{^}}DA:[[#@LINE+2]],0
  bool both = no &&
              (yes || no);
  both = no &&
         (yes || no); no = both;
  if (no
      && (yes ? no : yes))
    return 1;
  Settings settings;
  return stop() && settings.level;
}
