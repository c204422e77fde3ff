// A cursor that now and then takes a longer step is an induction in between.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

char* escape(char* out, const char* in, long n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (long i = 0; i < n; i++) {
    if (in[i] == '"') *out++ = '\\';
    *out++ = in[i];
  }
  return out;
}

long decode(unsigned* restrict out, const unsigned char* in, long n) {
  long count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (long i = 0; i < n;) {
    if (in[i] < 128) {
      out[count++] = in[i++];
    } else {
      out[count++] = (in[i] & 31) << 6 | (in[i + 1] & 63);
      i += 2;
    }
  }
  return count;
}

// CHECK: loops checked, 0 not checked
