; As LLVM 11 wrote it: typed pointers. It names no target.
define void @increment(i32* %a, i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, i32* %a, i64 %i
  %x = load i32, i32* %p, align 4
  %y = add nsw i32 %x, 1
  store i32 %y, i32* %p, align 4
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
