; RUN: qedopt -S -passes=indvars %s | FileCheck %s

target datalayout = "n32:64"

declare void @use(...)

; CHECK-LABEL: @triangle(
; CHECK: ret i32 4950
define i32 @triangle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %total
}

; CHECK-LABEL: @final_value(
; CHECK: [[LAST:%.*]] = call i32 @llvm.smax.i32(i32 %n, i32 1)
; CHECK: ret i32 [[LAST]]
define i32 @final_value(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; After one iteration the result is 0, whatever %x is.
; CHECK-LABEL: @poison_step(
; CHECK: freeze i32 %x
define i32 @poison_step(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %x
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum
}

; CHECK-LABEL: @poison_step_either_way(
; CHECK-NOT: freeze
; CHECK: mul i32
define i32 @poison_step_either_way(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %x
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %total
}

; CHECK-LABEL: @never_first(
; CHECK: br i1 false, label %exit, label %latch
define void @never_first(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %early = icmp eq i32 %i, 10
  br i1 %early, label %exit, label %latch
latch:
  call void (...) @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @just_in_time(
; CHECK: br i1 %early
define void @just_in_time(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %early = icmp eq i32 %i, 9
  br i1 %early, label %exit, label %latch
latch:
  call void (...) @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @no_effect(
; CHECK-NOT: phi
; CHECK: br i1 false, label %loop, label %exit
define void @no_effect(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @may_not_end(
; CHECK: br i1 %more
define void @may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
