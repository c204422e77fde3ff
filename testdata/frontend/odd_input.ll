; IR that is valid but that clang never makes is imported or refused.
; RUN: %opt -load-pass-plugin=%plugin -passes='vplan-vectorize<force-vf=4;verify-each>' \
; RUN:   -pass-remarks=vplan -pass-remarks-missed=vplan -disable-output %s 2>&1 | FileCheck %s

target triple = "x86_64-linux-gnu"

@table = global [64 x i32] zeroinitializer

; CHECK: vectorized loop
define void @constant_expressions_and_undef(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %unused = phi i32 [undef, %entry], [poison, %loop]
  %p = getelementptr i32, ptr getelementptr (i8, ptr @table, i64 8), i64 %i
  %empty = getelementptr {}, ptr %p, i128 7
  store i32 ptrtoint (ptr @table to i32), ptr %empty
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: vectorized loop
define i32 @unreachable_neighbours(ptr %a) {
entry:
  br label %loop
nowhere:
  %early = add i32 %x, 1
  br label %latch
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  switch i32 %x, label %latch []
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %x
}

; CHECK: loop not vectorized: a jump enters a cycle in its body from the side
define void @irreducible(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %x = load i8, ptr %a
  %odd = trunc i8 %x to i1
  br i1 %odd, label %left, label %right
left:
  br i1 %odd, label %right, label %latch
right:
  store i8 0, ptr %a
  br i1 %odd, label %latch, label %left
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: loop not vectorized: it never ends
define void @endless(ptr %a) {
entry:
  br label %loop
loop:
  store i8 0, ptr %a
  br label %loop
}

; CHECK: loop not vectorized: it is entered or left by a jump that cannot be redirected
define void @entered_indirectly(ptr %a, ptr %target, i64 %n) {
entry:
  indirectbr ptr %target, [label %loop, label %exit]
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  store i64 %i, ptr %a
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK: remark: {{.*}}vectorized
define void @wide_counter(ptr %a, i128 %n) {
entry:
  br label %loop
loop:
  %i = phi i128 [0, %entry], [%next, %loop]
  store i128 %i, ptr %a
  %next = add i128 %i, 1
  %done = icmp eq i128 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
