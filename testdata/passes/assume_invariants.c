// Pointers, bounds and cursors that the compiler must reload, because a store might change them.
//
// DEFINE: %{run} = %vplan-opt %s --check --options=verify-each,force-vf=8
// DEFINE: %{check} = -- --target=x86_64-linux-gnu -march=x86-64-v3 2>&1 | FileCheck %s
// RUN: %{run},force-uf=2,tail=epilogue %{check}
// RUN: %{run},force-uf=1,tail=scalar %{check}

struct Buffer {
  unsigned char* data;
  int size;
};

void member(struct Buffer* buffer) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < buffer->size; i++) buffer->data[i] ^= 32;
}

void two_levels(struct Buffer** buffer) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < (*buffer)->size; i++) (*buffer)->data[i] += 1;
}

void bound_by_pointer(int* a, const int* n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < *n; i++) a[i] = i;
}

struct Range {
  char *begin, *end;
};

void size_from_pointers(struct Range* range) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (unsigned long i = 0; i < (unsigned long)(range->end - range->begin); i++) range->begin[i]++;
}

void cursor(struct Range* out, const char* in, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < n; i++) *out->end++ = in[i] ^ 1;
}

void escape(struct Range* out, const char* in, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop ({{.*}}side exit
  for (int i = 0; i < n; i++) {
    if (in[i] == '"') *out->end++ = '\\';
    *out->end++ = in[i];
  }
}

struct Text {
  struct Range* range;
  unsigned length;
};

void counted(struct Text* text, const char* in, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}vectorized loop (
  for (int i = 0; i < n; i++) *text->range->end++ = in[i], text->length++;
}

// A phi of the child starts with one of the loop around it. The plan must stay valid.
void carried_into_child(struct Buffer* buffer, const int* counts, int n) {
  int level = n;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < counts[i]; j++) {
      if (level > 3) buffer->data[j * n + i] = 1;
      level = level * 5 % 7;
    }
  }
}

// This pointer does change.
void chase(struct Buffer* buffer, int n) {
  // CHECK: :[[@LINE+1]]:{{.*}}not vectorized
  for (int i = 0; i < n; i++) buffer->data += *buffer->data, *buffer->data = 1;
}

// CHECK: loops checked
