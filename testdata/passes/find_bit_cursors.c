// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --check --options=verify-each %{flags} | FileCheck %s

// As the iterators of `std::vector<bool>` do it.
long count(const unsigned long* word, long n) {
  long set = 0;
  unsigned place = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop
  for (long i = 0; i < n; i++) {
    set += *word >> place & 1;
    if (place++ == 63) place = 0, word++;
  }
  return set;
}

void unpack(int* restrict out, const unsigned char* word, long words, unsigned last_place) {
  const unsigned char* end = word + (words & 31);
  unsigned place = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop
  while (word != end || place != (last_place & 7)) {
    *out++ = *word >> place & 1;
    if (++place == 8) place = 0, word++;
  }
}

// CHECK: {{^[12]}} loops checked
