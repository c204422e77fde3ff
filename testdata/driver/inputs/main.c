void saxpy(int n, float a, const float* x, float* y);

int main(int argc, char** argv) {
  static float x[1000], y[1000];
  x[998] = 3;
  saxpy(998 + argc, 2, x, y);
  return y[998] != 6;
}
