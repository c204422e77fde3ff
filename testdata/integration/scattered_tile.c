// A tile whose lanes store far apart stays narrow, since each lane of each row takes a branch.
// RUN: %clang -fpass-plugin=%plugin -O3 --target=x86_64-linux-gnu -march=sapphirerapids -S -o %t.s %s
// RUN: awk '/vpextrw/ { stores++ } END { exit stores > 300 }' %t.s

void product(short* c, const short* a, const char* restrict bias, const short* b, int n, int m,
             int p) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      unsigned sum = 0;
      for (int k = 0; k < p; k++) sum += ((unsigned)a[k * n + i] - bias[k]) * b[j * p + k];
      *c++ = sum;
    }
  }
}
