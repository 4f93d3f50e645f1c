// Values come out as exact JSON numbers, whatever their width and sign, and cases that share a
// target make one edge.
// RUN: %{cc} %s -o %t %runtime && %t
// RUN: %instr merge -o %t.instr %t.fb
// RUN: %instr dump --json %t.instr > %t.json
// RUN: %python -m json.tool %t.json > /dev/null
// RUN: FileCheck %s < %t.json
// RUN: jq -e 'all(.functions[].edges | map([.from, .to]); length == (unique | length))' %t.json

static volatile int sink;

// CHECK-LABEL: "name": "as_signed"
// CHECK: {"value": -9223372036854775808, "count": 1}, {"value": 5, "last": 500, "count": 0}
void as_signed(long long value) {
  switch (value) {
  case -9223372036854775807LL - 1:
  case 5 ... 500:
    sink++;
  }
}

// CHECK-LABEL: "name": "as_unsigned"
// CHECK: "cases": [{"value": 18446744073709551615, "count": 1}, {"value": 1, "count": 0},
// CHECK: "values": [{"value": 18446744073709551615, "count": 1}]
void as_unsigned(unsigned long long value) {
  switch (value) {
  case -1ULL:
  case 1:
  case 2:
    sink = (int)(7 / value);
  }
}

// CHECK-LABEL: "name": "as_wide"
// CHECK: {"value": 1267650600228229401496703205376, "count": 1}
void as_wide(__int128 value) {
  switch (value) {
  case (__int128)1 << 100:
    sink++;
  }
}

int main(void) {
  as_signed(-9223372036854775807LL - 1);
  as_unsigned(-1ULL);
  as_wide((__int128)1 << 100);
  return 0;
}
