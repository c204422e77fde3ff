// The code for a row is chosen once, and each length has a loop of its own.
//
// RUN: %vplan-opt %s --emit=llvm -- --target=x86_64-linux-gnu -march=x86-64-v3 | FileCheck %s

// CHECK: switch i32
// CHECK-NEXT: i32 8, label
// CHECK-NEXT: i32 16, label
// CHECK-NEXT: i32 4, label
// CHECK-NOT: !vplan.row
void average(unsigned char* out, const unsigned char* in, long out_pitch, long in_pitch, int w, int h) {
  for (int y = 0; y < h; y++, out += out_pitch, in += in_pitch)
    for (int x = 0; x < w; x++) out[x] = (out[x] + in[x] + 1) >> 1;
}
