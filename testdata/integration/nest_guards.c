// A nest's guards are tested before it starts, and blocks that meet in some rows still come out right.
// DEFINE: %{compile} = %clang -fpass-plugin=%plugin -mllvm -vplan-options=verify-each %s
// RUN: %{compile} -O2 -o %t && %t
// RUN: %{compile} -O3 -march=native -o %t && %t
// RUN: %{compile} -O2 --target=x86_64-linux-gnu -march=x86-64-v3 -fno-discard-value-names -S -emit-llvm \
// RUN:   -o - | FileCheck %s

#define ROWS(out_pitch, in_pitch)                                \
  for (int y = 0; y < h; y++, out += out_pitch, in += in_pitch) \
    for (int x = 0; x < w; x++) out[x] = in[x] + x + y

// The distance is the same in each row, so no long row looks at an address.
// CHECK-LABEL: @one_pitch(
// CHECK: vplan.rows.rest:
// CHECK: ptrtoint
// CHECK: phi ptr
// CHECK-NOT: ptrtoint
// CHECK: ret void
__attribute__((noinline)) void one_pitch(char* out, const char* in, long pitch, int w, int h) {
  ROWS(pitch, pitch);
}

// CHECK-LABEL: @two_pitches(
// CHECK: smul.with.overflow
// CHECK: vplan.row.guards
__attribute__((noinline)) void two_pitches(char* out, const char* in, long a, long b, int w, int h) {
  ROWS(a, b);
}

__attribute__((optnone)) void reference(char* out, const char* in, long a, long b, int w, int h) {
  ROWS(a, b);
}

enum { kSize = 4096, kMiddle = kSize / 2 };
static char got[kSize], wanted[kSize];

static int agree(int distance, long a, long b, int w, int h) {
  for (int i = 0; i < kSize; i++) got[i] = wanted[i] = i * 7 + (i >> 5);
  reference(wanted + kMiddle, wanted + kMiddle + distance, a, b, w, h);
  if (a == b) {
    one_pitch(got + kMiddle, got + kMiddle + distance, a, w, h);
  } else {
    two_pitches(got + kMiddle, got + kMiddle + distance, a, b, w, h);
  }
  return __builtin_memcmp(got, wanted, kSize) == 0;
}

int main(void) {
  // With different pitches one block overtakes the other, between the first row and the last.
  static const long pitches[] = {-150, -64, 0, 17, 64, 150};
  static const int widths[] = {3, 4, 8, 13, 16, 70, 140};
  for (int distance = -700; distance <= 700; distance += 23)
    for (int a = 0; a < 6; a++)
      for (int b = 0; b < 6; b++)
        for (int w = 0; w < 7; w++)
          if (!agree(distance, pitches[a], pitches[b], widths[w], 8)) return 1;
  return 0;
}
