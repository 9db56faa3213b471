; RUN: qedopt -S -passes=sroa,inline %s | FileCheck %s
; The call of llvm.experimental.convergence.loop must stay in the header, so nothing may split the block above it.
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare i1 @more()
declare void @work()

define void @maybe(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  call void @work()
  ret void
no:
  ret void
}

; CHECK-LABEL: @calls(
; CHECK: loop:
; CHECK-NEXT: call void @maybe(
; CHECK-NEXT: convergence.loop
; CHECK-NOT: @maybe
; CHECK: call void @work()
define void @calls(i1 %c) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  call void @maybe(i1 %c)
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @maybe(i1 %c)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @store_above(
; CHECK: loop:
; CHECK-NOT: br
; CHECK: convergence.loop
define i32 @store_above(i1 %c, ptr %p) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  %slot = alloca i32
  br label %loop
loop:
  %cell = select i1 %c, ptr %slot, ptr %p
  store i32 1, ptr %cell
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  %r = load i32, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: @store_below(
; CHECK-NOT: alloca
; CHECK: ret i32
define i32 @store_below(i1 %c, ptr %p) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  %slot = alloca i32
  br label %loop
loop:
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  %cell = select i1 %c, ptr %slot, ptr %p
  store i32 1, ptr %cell
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  %r = load i32, ptr %slot
  ret i32 %r
}
