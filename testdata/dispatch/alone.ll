; The pass also works outside a pipeline, where no later pass hides the products from the backend.
; RUN: %opt -load-pass-plugin=%plugin -passes='vplan-vectorize<dispatch=x86-64-v3>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %llc -fp-contract=fast %t.ll -o - | FileCheck %s --check-prefix=CODE --implicit-check-not=vfmadd
; CODE: vmulps {{.*}}ymm

; A second run adds nothing.
; RUN: %opt -load-pass-plugin=%plugin -passes='vplan-vectorize<dispatch;force>' -S %t.ll | grep -c '^define' | grep -x 3

target triple = "x86_64-unknown-linux-gnu"

$scale = comdat any

; CHECK: define linkonce_odr void @scale(
; CHECK: tail call void @scale.x86_64_v3(
; The linker drops the version with the function.
; CHECK: define internal void @scale.x86_64_v3({{.*}} comdat($scale)
define linkonce_odr void @scale(ptr %data, float %factor, i64 %n) "target-cpu"="x86-64" comdat {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr inbounds float, ptr %data, i64 %i
  %x = load float, ptr %address
  %y = call float @llvm.fmuladd.f32(float %x, float %factor, float 1.0)
  %z = call float @llvm.fmuladd.f32(float %y, float %x, float %factor)
  store float %z, ptr %address
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
