// released.instr is the feedback that instr 0.2.0 wrote for this file. Change neither.
static int twice(int n) {
  return n > 3 ? 2 * n : 0;
}
int (*volatile pick)(int) = twice;

int main() {
  auto step = [](int value) { return value % 3 == 0 && value < 900 ? pick(value) : 1; };
  int sum = 0;
  for (int i = 0; i < 1000; i++)
    switch (i & 3) {
    case 0:
      sum++;
      break;
    default:
      sum += step(i);
    }
  return sum == 0;
}
