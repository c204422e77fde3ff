float factor = 1;

void never(short* out, const short* in, int count) {
  for (int i = 0; i < count; i++) out[i] += in[i] * 3;
}

void scale(float* values, int count) {
  const float by = factor;
  for (int i = 0; i < count; i++) values[i] *= by;
}

float total(const float* values, int count) {
  float sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];  // </pre><script>alert("{0}")</script>
  return sum;
}
