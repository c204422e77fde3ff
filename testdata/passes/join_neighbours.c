// DEFINE: %{flags} = -- --target=x86_64-linux-gnu -march=x86-64-v3 -ffp-contract=off
// DEFINE: %{run} = %vplan-opt %s --options=force-vf=8,force-uf=1,tail=scalar
// RUN: %{run} --emit=plan %{flags} | FileCheck %s
// RUN: %{run} --check %{flags} | FileCheck %s --check-prefix=REPORT

typedef unsigned char byte;

// CHECK-LABEL: plan interpolate {
// CHECK: load {{.*}} : [8 x i16]
void interpolate(byte* restrict out, const byte* row, const int* at, long n) {
  for (long i = 0; i < n; i++) out[i] = (3 * row[at[i] + 1L] + row[at[i]]) >> 2;
}

// CHECK-LABEL: plan floats {
// CHECK: {{(load|gather) .* x i64}}
void floats(float* restrict out, const float* table, const int* at, long n) {
  for (long i = 0; i < n; i++) out[i] = table[at[i] + 1L] - table[at[i]];
}

// Three bytes are a word and a byte.
// CHECK-LABEL: plan keep_alpha {
// CHECK: unpack {{.*}} : [8 x i16]
// CHECK: unpack {{.*}} : [8 x i8]
void keep_alpha(byte* restrict pixels, const byte* grey, long n) {
  for (long i = 0; i < n; i++) {
    pixels[4 * i] = grey[i];
    pixels[4 * i + 1] = grey[i] / 2;
    pixels[4 * i + 2] = ~grey[i];
  }
}

// A whole pixel can be masked, where its bytes cannot.
// CHECK-LABEL: plan paint {
// CHECK: WIDEN store {{.*}} if
void paint(byte* restrict pixels, const byte* grey, long n) {
  for (long i = 0; i < n; i++) {
    const byte level = grey[i];
    if (level < 9) continue;
    pixels[4 * i] = level, pixels[4 * i + 1] = level / 2;
    pixels[4 * i + 2] = ~level, pixels[4 * i + 3] = level / 4;
  }
}

// The second load may see the store.
// CHECK-LABEL: plan across_store {
// CHECK-NOT: x i16]
// CHECK: leave
void across_store(byte* rows, long pitch, long n) {
  for (long i = 0; i < n; i++) {
    byte* row = rows + i * pitch;
    const byte first = row[0];
    if (first > 9) row[1] = first / 3;
    row[5] = row[1] ^ first;
  }
}

// REPORT: 5 loops checked, 0 not checked
