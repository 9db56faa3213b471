; RUN: qedopt -S -passes=lcssa %s | FileCheck %s
; RUN: qedopt -S -passes=loop-rotate,indvars,loop-deletion,loop-unroll-full %s | opt-22 -disable-output

declare void @use(ptr)

; A lifetime marker must name the alloca itself.
; CHECK-LABEL: @marked(
; CHECK: call void @use(ptr %slot.lcssa)
; CHECK-NEXT: call void @llvm.lifetime.end.p0(ptr %slot)
define void @marked(i1 %again) {
entry:
  br label %loop
loop:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  br i1 %again, label %loop, label %exit
exit:
  call void @use(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}

define void @only_marked(i1 %again) mustprogress {
entry:
  br label %loop
loop:
  %slot = alloca i32
  br i1 %again, label %loop, label %exit
exit:
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
