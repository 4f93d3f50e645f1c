static unsigned step(unsigned value) {
  if (value % 10 == 0)
    return value * 3;
  return value + 1;
}

unsigned work(unsigned rounds) {
  unsigned sum = 0;
  for (unsigned i = 0; i < rounds; i++)
    sum += step(i);
  return sum;
}
