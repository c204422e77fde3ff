int copy_positive(int* out, const int* in, long n) {
  int sum = 0;
  for (long i = 0; i < n; i++) {
    if (in[i] > 0) {
      out[i] = in[i];
      sum += in[i];
    }
  }
  return sum;
}
