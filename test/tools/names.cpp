// People see C++ names and can filter by them. No name or path can reach the terminal raw.
// RUN: %{cxx} %s -o %t %runtime && %t
// RUN: %instr dump %t.fb | FileCheck %s
// CHECK-DAG: {{^}}shapes::Grid::operator[](int) const {{.*}}names.cpp:
// CHECK-DAG: call shapes::Grid::operator[](int) const: 1
// CHECK-DAG: {{^}}odd() {{.*}}\x1b[2J"é\x0a\xc2\x9b.c:1

// RUN: %instr dump --json -f 'shapes::Grid::operator[]' %t.fb | FileCheck %s --check-prefix=ONE
// ONE-NOT: "name"
// ONE:     "name": "_ZNK6shapes4GridixEi"
// ONE-NOT: "name"

// RUN: %instr dump --json -f odd %t.fb | FileCheck %s --check-prefix=JSON
// JSON: "file": "{{.*}}\u001B[2J\"\u00E9\n\u009B.c"

// RUN: echo 'int main(void) { return 0; }' > %t$'\xff\xc0\x80'.c
// RUN: rm -r %t.fb && %{cc} %t$'\xff\xc0\x80'.c -o %t %runtime && %t
// RUN: %instr dump %t.fb | FileCheck %s --check-prefix=BYTES
// RUN: %instr dump --json %t.fb | jq -r '.functions[].file' | FileCheck %s --check-prefix=BYTES
// BYTES: \xff\xc0\x80.c

// A name that would demangle to gigabytes stays as it is.
// RUN: name=_Z1f1pIiiE$(printf 'S_IS%%s_S%%s_E' {{0..9},{A..Z}}{,})
// RUN: echo "void nested(void) __asm__(\"$name\");" > %t.c
// RUN: echo 'void nested(void) {} int main(void) { nested(); }' >> %t.c
// RUN: rm -r %t.fb && %{cc} %t.c -o %t %runtime && %t
// RUN: %instr dump %t.fb | FileCheck %s --check-prefix=NESTED
// NESTED: {{^}}_Z1f1pIiiES_IS0_S0_E

namespace shapes {
struct Grid {
  int operator[](int index) const { return index; }
};
} // namespace shapes

int odd();

int main() {
  return shapes::Grid()[0] + odd();
}

#line 1 "\033[2J\"é\n\u009b.c"
int odd() {
  return 0;
}
