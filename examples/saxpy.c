// `x` and `y` may overlap, so the vector loop runs behind a guard.
void saxpy(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

float expf(float);

// This one stays scalar. `vplan-opt --explain` names the cure.
void exponentials(int n, float* x) {
  for (int i = 0; i < n; i++) x[i] = expf(x[i]);
}
