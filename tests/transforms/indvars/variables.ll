; RUN: qedopt -S -passes=indvars %s | FileCheck %s

target datalayout = "n32:64"

declare void @use(...)

; CHECK-LABEL: @widened(
; CHECK: %indvars.iv = phi i64
; CHECK-NOT: sext
; CHECK: @use(i64 %indvars.iv)
define void @widened(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = sext i32 %i to i64
  call void (...) @use(i64 %w)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK-NOT: phi i64
; CHECK: sext i32 %i
define void @may_wrap(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = sext i32 %i to i64
  call void (...) @use(i64 %w)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @not_a_native_type(
; CHECK-NOT: phi i48
; CHECK: ext i32 %i to i48
define void @not_a_native_type(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = sext i32 %i to i48
  call void (...) @use(i48 %w)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @merged_without_the_flag(
; CHECK-NOT: %j
; CHECK: %next = add i32 %i, 1
define void @merged_without_the_flag(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %j.next = add i32 %j, 1
  call void (...) @use(i32 %j)
  %next = add nsw i32 %i, 1
  %more = load i1, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @different_starts(
; CHECK: %j = phi
define void @different_starts(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ %n, %entry ], [ %j.next, %loop ]
  %j.next = add i32 %j, 1
  call void (...) @use(i32 %i, i32 %j)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @idle_counter(
; CHECK-NOT: %i = phi
; CHECK: icmp ne i32 %j, 203
define void @idle_counter(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 5, %entry ], [ %j.next, %loop ]
  %j.next = add i32 %j, 2
  call void (...) @use(i32 %j)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @other_counter_wraps(
; CHECK: %i = phi
define void @other_counter_wraps(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 5, %entry ], [ %j.next, %loop ]
  %j.next = add i8 %j, 2
  call void (...) @use(i8 %j)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @float_counter(
; CHECK: %i.int = phi i32
define void @float_counter(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi float [ 0.0, %entry ], [ %next, %loop ]
  call void (...) @use(float %i)
  %next = fadd float %i, 1.0
  %more = fcmp olt float %next, 100.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @float_counter_gets_stuck(
; CHECK: %i = phi float
define void @float_counter_gets_stuck(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi float [ 0.0, %entry ], [ %next, %loop ]
  call void (...) @use(float %i)
  %next = fadd float %i, 1.0
  %more = fcmp olt float %next, 1.0e8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @negative_zero(
; CHECK: %i = phi float
define void @negative_zero(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi float [ -0.0, %entry ], [ %next, %loop ]
  call void (...) @use(float %i)
  %next = fadd float %i, 1.0
  %more = fcmp olt float %next, 100.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
