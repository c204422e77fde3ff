; What the backend keeps of the source, and what it removes.
; RUN: %opt -load-pass-plugin=%plugin -passes='vplan-vectorize<force-vf=4;force-uf=1;tail=scalar>' \
; RUN:   -S %s | FileCheck %s
; RUN: %opt -load-pass-plugin=%plugin -passes='vplan-vectorize<force-vf=4;force-uf=1;tail=fold>,simplifycfg' \
; RUN:   -S %s | FileCheck %s --check-prefix=FOLDED

target triple = "x86_64-linux-gnu"

; CHECK-LABEL: @remainder(
; CHECK: %offset = mul i64 %row, %n
; CHECK-NOT: mul i64 %row, %n
; CHECK: load <4 x i32>
; CHECK: br i1 {{.*}} !llvm.loop ![[VECTOR:[0-9]+]]
; CHECK: {{^}}loop:
; CHECK: %x = load i32, ptr %p
; CHECK: br i1 %done, label %exit, label %loop, !llvm.loop ![[SCALAR:[0-9]+]]
; CHECK: %total = phi i32 [ %sum.next, %loop ], [

; FOLDED-LABEL: @remainder(
; FOLDED-NOT: {{^}}loop:
; FOLDED: ret i32
define i32 @remainder(ptr %a, i64 %row, i64 %n) "target-cpu"="x86-64-v3" {
entry:
  %offset = mul i64 %row, %n
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%sum.next, %loop]
  %index = add i64 %offset, %i
  %p = getelementptr i32, ptr %a, i64 %index
  %x = load i32, ptr %p
  %sum.next = add i32 %sum, %x
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 99
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  %total = phi i32 [%sum.next, %loop]
  ret i32 %total
}

; The vector loop has no markers, so the variable must not count as dead there.
; CHECK-LABEL: @local_variable(
; CHECK-NOT: call void @llvm.lifetime
; CHECK: ret void
define void @local_variable(i64 %n) {
entry:
  %local = alloca i64
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  call void @llvm.lifetime.start.p0(ptr %local)
  store i64 %i, ptr %local
  call void @llvm.lifetime.end.p0(ptr %local)
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-NOT: vectorize.enable
; CHECK: ![[VECTOR]] = distinct !{![[VECTOR]], ![[KEPT:[0-9]+]], ![[DONE:[0-9]+]], ![[ROLLED:[0-9]+]]}
; CHECK: ![[KEPT]] = !{!"llvm.loop.mustprogress"}
; CHECK: ![[DONE]] = !{!"llvm.loop.isvectorized", i32 1}
; CHECK: ![[ROLLED]] = !{!"llvm.loop.unroll.runtime.disable"}
; CHECK: ![[SCALAR]] = distinct !{![[SCALAR]], ![[KEPT]], ![[DONE]], ![[ROLLED]]}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.vectorize.enable", i1 true}}
