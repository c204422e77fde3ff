// A loop for each thing that the inspector shows.

void clamp(float *out, const float *in, float limit, int n) {
  for (int i = 0; i < n; i++) {
    if (in[i] > limit)
      out[i] = limit;
    else if (in[i] > 0)
      out[i] = in[i] * out[i];
  }
}

void blend(float *restrict out, const float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) {
    float x = a[i];
    if (x < 0)
      x = b[i] * x;
    out[i] = x + 1;
  }
}

void pick(short *restrict out, const short *a, const int *at, int n) {
#pragma clang loop vectorize_width(4) interleave_count(1)
  for (int i = 0; i < n; i++)
    if (at[i] >= 0)
      out[9 * i] = a[at[i]];
}

void power(float *restrict out, const float *z, int n) {
  for (int i = 0; i < n; i++)
    out[i] = z[2 * i] * z[2 * i] + z[2 * i + 1] * z[2 * i + 1];
}

void smooth(int *out, const int *in, int n) {
  for (int i = 1; i < n; i++)
    out[in[i]] = out[i - 1] / 3;
}

void lookup(int *out, const int *table, const int *keys, int n) {
  for (int i = 0; i < n; i++)
    out[i] = (table[keys[i]] * 3 + i) * keys[i] >> 2;
}

float sum(const float *a, int n) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}

float expf(float);

void exponentials(float *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = expf(a[i]);
}

void filter(float *restrict out, const float *in, const float *taps, int n, int m) {
  for (int i = 0; i < n; i++) {
    float total = 0;
    for (int k = 0; k < m; k++)
      total += in[i + k] * taps[k];
    out[i] = total;
  }
}
