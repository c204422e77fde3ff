"""Prints IR past one of the limits: generate.py nest|body|exits SIZE."""

import sys

kind, size = sys.argv[1], int(sys.argv[2])
depth = size if kind == "nest" else 1

print('target triple = "x86_64-pc-linux-gnu"')
print("define void @f(ptr %a, i64 %n) {\nhead:\n  br label %head0")
for k in range(depth):
    print(f"head{k}:\n  %i{k} = phi i64 [ 0, %head{k - 1 if k else ''} ], [ %next{k}, %latch{k} ]")
    print(f"  br label %head{k + 1}")
print(f"head{depth}:\n  %p = getelementptr inbounds i32, ptr %a, i64 %i{depth - 1}")
print("  %v0 = load i32, ptr %p")
steps = 1 if kind == "nest" else size
for k in range(steps):
    print(f"  %v{k + 1} = mul i32 %v{k}, %v0")
    if kind == "exits":
        print(f"  %c{k} = icmp eq i32 %v{k + 1}, 7\n  br i1 %c{k}, label %latch, label %on{k}\non{k}:")
print(f"  store i32 %v{steps}, ptr %p\n  br label %latch{depth - 1}")
for k in reversed(range(depth)):
    print(f"latch{k}:\n  %next{k} = add nuw i64 %i{k}, 1\n  %done{k} = icmp eq i64 %next{k}, %n")
    print(f"  br i1 %done{k}, label %latch{k - 1 if k else ''}, label %head{k}")
print("latch:\n  ret void\n}")
