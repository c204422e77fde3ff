// RUN: %vplan-opt %s --function=scale | FileCheck %s --implicit-check-not=cxx.cc
// RUN: %vplan-opt %s --function=image::visit | FileCheck %s --check-prefix=VISIT

namespace image {

void scale(float* begin, float* end) {
  // CHECK: cxx.cc:[[#@LINE+1]]:3: vectorized loop
  for (; begin != end; ++begin) *begin *= 2;
}

void show(int) noexcept;

void visit(int n) {
  // VISIT: the call to 'image::show'
  for (int i = 0; i < n; i++) show(i);
}

}  // namespace image
