// `x` and `y` may overlap, so the vector loop runs behind a guard.
void saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

// Each iteration needs the result of the one before, so this loop stays scalar.
void smooth(int n, const float* x, float* y) {
  for (int i = 1; i < n; i++) y[i] = x[i] / y[i - 1];
}
