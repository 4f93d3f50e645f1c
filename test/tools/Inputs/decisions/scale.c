int scale(int value) {
  return 3 * value;
}
