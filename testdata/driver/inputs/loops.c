void saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

void poll(int n, volatile int* port) {
  for (int i = 0; i < n; i++) port[i] = i;
}
