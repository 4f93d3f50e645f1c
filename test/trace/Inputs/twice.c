volatile int cell;

__attribute__((noinline)) void set(int value) {
  cell = value;
}

int main(void) {
  for (int i = 0; i < 20001; i++)
    set(i);
  return cell != 20000;
}
