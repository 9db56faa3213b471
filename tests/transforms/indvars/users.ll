; RUN: qedopt -S -passes=indvars %s | FileCheck %s

target datalayout = "n32:64"

declare void @use(...)

; CHECK-LABEL: @in_bounds(
; CHECK: @use(i1 true)
define void @in_bounds(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %c = icmp ult i32 %i, %n
  call void (...) @use(i1 %c)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: @first_iteration_unguarded(
; CHECK: @use(i1 %c)
define void @first_iteration_unguarded(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %c = icmp ult i32 %i, %n
  call void (...) @use(i1 %c)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @reversed_index(
; CHECK: @use(i1 true)
define void @reversed_index(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = add i32 %n, -1
  %k = sub i32 %last, %i
  %c = icmp ult i32 %k, %n
  call void (...) @use(i1 %c)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: @off_by_one(
; CHECK: @use(i1 %c)
define void @off_by_one(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = sub i32 %n, %i
  %c = icmp ult i32 %k, %n
  call void (...) @use(i1 %c)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: @flags(
; CHECK: %next = add nuw nsw i32 %i, 1
define void @flags(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void (...) @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @may_wrap_signed(
; CHECK: %next = add i32 %i, 1
define void @may_wrap_signed(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void (...) @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @remainder(
; CHECK: @use(i32 %i)
define void @remainder(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = srem i32 %i, %n
  call void (...) @use(i32 %r)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: @division(
; CHECK: udiv i32 %i, 3
define void @division(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = sdiv i32 %i, 3
  call void (...) @use(i32 %q)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @division_of_negative(
; CHECK: sdiv i32 %i, 3
define void @division_of_negative(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -5, %entry ], [ %next, %loop ]
  %q = sdiv i32 %i, 3
  call void (...) @use(i32 %q)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @overflow_check(
; CHECK: @use(i1 false)
define void @overflow_check(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = call { i32, i1 } @llvm.sadd.with.overflow(i32 %i, i32 1)
  %o = extractvalue { i32, i1 } %s, 1
  call void (...) @use(i1 %o)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @overflow_possible(
; CHECK: @use(i1 %o)
define void @overflow_possible(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = call { i32, i1 } @llvm.sadd.with.overflow(i32 %i, i32 2)
  %o = extractvalue { i32, i1 } %s, 1
  call void (...) @use(i1 %o)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @only_the_first_can_fail(
; CHECK: %c = icmp sge i32 %s, 0
define void @only_the_first_can_fail(i32 %n, i32 %s) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %s, %entry ], [ %next, %latch ]
  %c = icmp sge i32 %i, 0
  br i1 %c, label %latch, label %exit
latch:
  call void (...) @use(i32 %i)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @round_trip(
; CHECK: @use(i32 %i)
define void @round_trip(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = sitofp i32 %i to float
  %b = fptosi float %f to i32
  call void (...) @use(i32 %b)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @round_trip_may_round(
; CHECK: @use(i32 %b)
define void @round_trip_may_round(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %f = sitofp i32 %i to float
  %b = fptosi float %f to i32
  call void (...) @use(i32 %b)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
