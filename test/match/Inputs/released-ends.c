// released-ends.instr is the feedback that instr 0.2.0 wrote for this file. Change neither.
volatile int state;

void ends_in_switch(int n) {
  if (n % 5 == 0)
    return;
  switch (n & 3) {
  case 0:
    state++;
  }
}

void ends_in_label(int n) {
  if (n % 10 == 0)
    goto out;
  if (n % 3 == 0)
    return;
  state--;
out:;
}

int main(void) {
  for (int i = 0; i < 1000; i++) {
    ends_in_switch(i);
    ends_in_label(i);
  }
}
