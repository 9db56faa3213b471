; RUN: qedopt -S -passes=loop-idiom %s | FileCheck %s

; The start is u - 5 * (u / 5), which is below 5 only if both reads agree.
; CHECK-LABEL: @may_be_undef(
; CHECK: [[U:%.*]] = freeze i64 %u
; CHECK: udiv i64 [[U]], 5
; CHECK: add i64 [[U]],
; CHECK: @llvm.memset
define void @may_be_undef(ptr %p, i64 %u) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %rest = urem i64 %u, 5
  %index = add i64 %rest, %i
  %cell = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %cell
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @defined(
; CHECK-NOT: freeze
; CHECK: @llvm.memset
define void @defined(ptr %p, i64 noundef %u) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %rest = urem i64 %u, 5
  %index = add i64 %rest, %i
  %cell = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %cell
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
