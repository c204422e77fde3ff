// A row of 4, 8 or 16 elements runs as one vector, and then leaves. Only the planner asks for that.
//
// DEFINE: %{target} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --check --options=verify-each %{target} 2>&1 | FileCheck %s
// RUN: %vplan-opt %s --emit=plan --function=average %{target} | FileCheck %s --check-prefix=PLAN
// PLAN: row8.loop: kind=vector duty=row vf=8
// PLAN: row8.mid:
// PLAN-NEXT: leave
// PLAN: row16.loop: kind=vector duty=row vf=16
// PLAN: row4.loop: kind=vector duty=row vf=4
// PLAN: main.loop:

void average(unsigned char* out, const unsigned char* in, long out_pitch, long in_pitch, int w, int h) {
  for (int y = 0; y < h; y++, out += out_pitch, in += in_pitch)
    // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}short rows
    for (int x = 0; x < w; x++) out[x] = (out[x] + in[x] + 1) >> 1;
}

// The sum is handed out by each row.
void brighten(short* out, int* sums, int pitch, int w, int h) {
  for (int y = 0; y < h; y++) {
    int sum = y;
    // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}short rows
    for (int x = 0; x < w; x++) sum += out[y * pitch + x] += 3;
    sums[y] = sum;
  }
}

// CHECK: {{^}}{{[0-9]+}} loops checked, 0 not checked
