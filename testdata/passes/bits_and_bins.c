// DEFINE: %{v3} = -- --target=x86_64-linux-gnu -march=x86-64-v3
// RUN: %vplan-opt %s --check --options=force-vf=4,force-uf=1,tail=fold %{v3} | FileCheck %s
// RUN: %vplan-opt %s --check --options=force-vf=8,force-uf=2,tail=epilogue %{v3} | FileCheck %s
// RUN: %vplan-opt %s --function=sum_valid --options=force-vf=16,force-uf=1,tail=scalar,print-after=widen %{v3} 2>&1 | FileCheck %s --check-prefix=PLAN

void pack(unsigned long* words, const int* values, unsigned long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}bit packing
  for (unsigned long i = 0; i < n; i++) words[i / 64] |= (unsigned long)(values[i] > 0) << i % 64;
}

// A byte with no bit to set is not stored to.
void pack_downward(unsigned char* bytes, const short* values, int n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}bit packing
  for (int i = 0; i < n; i++)
    if (values[i] < 0) bytes[i / 8] ^= 0x80 >> i % 8;
}

// PLAN: load {{.*}} : <2 x i8>
unsigned sum_valid(const unsigned* values, const unsigned char* valid, unsigned long n) {
  unsigned sum = 0;
  // CHECK: :[[#@LINE+1]]:3: vectorized loop
  for (unsigned long i = 0; i < n; i++)
    if (valid[i / 8] >> i % 8 & 1) sum += values[i];
  return sum;
}

void count(unsigned* bins, const unsigned char* keys, long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}histogram
  for (long i = 0; i < n; i++) bins[keys[i] & 3]++;
}

void weigh(unsigned* restrict bins, const unsigned* weights, long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}histogram
  for (long i = 0; i < n; i++)
    if (weights[i] & 1) bins[weights[i] >> 30] ^= weights[i];
}

// Floats must be added in order, however few the bins.
void deposit(float* restrict grid, const unsigned char* cells, const float* charges, long n) {
  // CHECK: :[[#@LINE+1]]:3: vectorized loop ({{.*}}indirect update
  for (long i = 0; i < n; i++) {
    grid[cells[i] & 3] += charges[i];
    grid[(cells[i] & 3) + 1] -= charges[i];
  }
}

void rank(int* restrict ranks, int* restrict seen, const unsigned char* keys, long n) {
  // CHECK: :[[#@LINE+1]]:3: loop not vectorized: {{.*}} may touch the same element
  for (long i = 0; i < n; i++) ranks[i] = seen[keys[i]]++;
}
