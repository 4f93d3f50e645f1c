// The other half of the recursions in tail-calls.c that cross translation units.
int there(long n);
long sum_there(long n);

int back(long n) { return there(n); }
long sum_back(long n) { return sum_there(n); }
