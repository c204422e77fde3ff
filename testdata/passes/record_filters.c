// A filter that fills a record stores its words in one go.
//
// DEFINE: %{v3} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %vplan-opt %s --check --options=verify-each,force-vf=4,force-uf=2,tail=epilogue %{v3}
// RUN: %vplan-opt %s --check --options=verify-each,force-vf=8,force-uf=1,tail=fold %{v3}

typedef struct {
  float x, y, z;
} Point;

long above_ground(Point* restrict out, const float* x, const float* y, const float* z, long n) {
  long kept = 0;
  // CHECK: :[[#@LINE+2]]:3: vectorized loop ({{.*}}compress
  // CHECK-NOT: overlap
  for (long i = 0; i < n; i++)
    if (z[i] > 0) out[kept++] = (Point){x[i], y[i], z[i]};
  return kept;
}

typedef struct {
  long where;
  double value;
} Entry;

Entry* sparse_downward(Entry* restrict top, const double* dense, long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (long i = 0; i < n; i++)
    if (dense[i] > 0) *--top = (Entry){i, dense[i]};
  return top;
}

typedef struct {
  unsigned char red, green, blue;
} Pixel;

long bright(Pixel* out, const Pixel* in, long n) {
  long kept = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (long i = 0; i < n; i++)
    if (in[i].green > 99) out[kept++] = in[i];
  return kept;
}

typedef struct {
  int id;
  short tag, size;
  int weight;
} Item;

long mixed_fields(Item* restrict out, const int* weights, long n) {
  long kept = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}compress
  for (long i = 0; i < n; i++)
    if (weights[i] & 1) out[kept++] = (Item){(int)i, 7, (short)(weights[i] >> 3), weights[i]};
  return kept;
}

// CHECK: loops checked, 0 not checked
