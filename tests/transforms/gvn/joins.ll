; RUN: qedopt -S -passes=gvn %s | FileCheck %s
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare void @together() convergent

; The second call must be the first convergent one of its block.
; CHECK-LABEL: @heart(
; CHECK: br label %once
; CHECK: once:
; CHECK-NEXT: convergence.loop
; CHECK-NEXT: @together
; CHECK-NEXT: ret void
define void @heart() convergent {
  %outer = call token @llvm.experimental.convergence.entry()
  br label %once
once:
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  br label %rest
rest:
  call void @together() [ "convergencectrl"(token %inner) ]
  ret void
}

; CHECK-LABEL: @chains(
; CHECK: phi i32 [ 1, %left ], [ 2, %right ]
define i32 @chains(i1 %c) {
  br i1 %c, label %left, label %right
left:
  br label %left.2
left.2:
  br label %left.3
left.3:
  br label %join
right:
  br label %right.2
right.2:
  br label %join
join:
  %r = phi i32 [ 1, %left.3 ], [ 2, %right.2 ]
  ret i32 %r
}
