; x[i] *= a for each i below n, as a frontend might hand it to the library.
define void @scale(ptr %x, float %a, i64 %n) {
entry:
  %empty = icmp eq i64 %n, 0
  br i1 %empty, label %exit, label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr inbounds float, ptr %x, i64 %i
  %old = load float, ptr %address
  %new = fmul float %old, %a
  store float %new, ptr %address
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
