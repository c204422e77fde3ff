// RUN: %clang -S -emit-llvm -O1 %s -o - | %opt -S | FileCheck %s
// RUN: %clangxx -x c++ -S -emit-llvm %s -o - | %llc | FileCheck %s --check-prefix=CXX
// RUN: not FileCheck %s < %config

// CHECK: define {{.*}} @twice(
// CXX: _Z5twicei:
int twice(int x) { return 2 * x; }
