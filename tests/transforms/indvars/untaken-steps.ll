; A closed form is poison with its step, but a variable that never took the step is not.
; RUN: qedopt -S -passes=indvars %s | FileCheck %s

declare void @use(i8)

; The second loop counts up to what the first one computes.
; CHECK-LABEL: @count_of_next_loop(
; CHECK: [[S:%.*]] = freeze i8 %s
; CHECK-NOT: mul i8 {{.*}}%s
; CHECK: ret i8
define i8 @count_of_next_loop(i8 %s, i8 noundef %n) {
entry:
  br label %first
first:
  %i = phi i8 [ 0, %entry ], [ %i1, %first ]
  %x = phi i8 [ 2, %entry ], [ %x1, %first ]
  %i1 = add i8 %i, 1
  %x1 = add i8 %x, %s
  %c = icmp ne i8 %i, %n
  br i1 %c, label %first, label %second
second:
  %j = phi i8 [ 0, %first ], [ %j1, %second ]
  %j1 = add i8 %j, 1
  %d = icmp ne i8 %j, %x
  br i1 %d, label %second, label %exit
exit:
  ret i8 %j
}

; CHECK-LABEL: @count_of_next_loop_defined_step(
; CHECK-NOT: freeze
; CHECK: mul i8 %n, %s
; CHECK-NOT: phi
; CHECK: ret i8
define i8 @count_of_next_loop_defined_step(i8 noundef %s, i8 noundef %n) {
entry:
  br label %first
first:
  %i = phi i8 [ 0, %entry ], [ %i1, %first ]
  %x = phi i8 [ 2, %entry ], [ %x1, %first ]
  %i1 = add i8 %i, 1
  %x1 = add i8 %x, %s
  %c = icmp ne i8 %i, %n
  br i1 %c, label %first, label %second
second:
  %j = phi i8 [ 0, %first ], [ %j1, %second ]
  %j1 = add i8 %j, 1
  %d = icmp ne i8 %j, %x
  br i1 %d, label %second, label %exit
exit:
  ret i8 %j
}

; The bound has taken the step at least once.
; CHECK-LABEL: @count_of_next_loop_taken_step(
; CHECK-NOT: freeze
; CHECK: mul i8 %n, %s
; CHECK-NOT: phi
; CHECK: ret i8
define i8 @count_of_next_loop_taken_step(i8 %s, i8 noundef %n) {
entry:
  br label %first
first:
  %i = phi i8 [ 0, %entry ], [ %i1, %first ]
  %x = phi i8 [ 2, %entry ], [ %x1, %first ]
  %i1 = add i8 %i, 1
  %x1 = add i8 %x, %s
  %c = icmp ne i8 %i, %n
  br i1 %c, label %first, label %second
second:
  %j = phi i8 [ 0, %first ], [ %j1, %second ]
  %j1 = add i8 %j, 1
  %d = icmp ne i8 %j, %x1
  br i1 %d, label %second, label %exit
exit:
  ret i8 %j
}

; The outer loop takes the same step, so it is frozen before that one.
; CHECK-LABEL: @step_of_both_loops(
; CHECK: [[S:%.*]] = freeze i8 %s
; CHECK: mul i8 {{.*}}[[S]]
; CHECK: outer:
; CHECK: br i1 false, label %inner
define void @step_of_both_loops(i8 %s, i8 noundef %n, i8 noundef %m) {
entry:
  br label %outer
outer:
  %k = phi i8 [ 0, %entry ], [ %k1, %latch ]
  %b = phi i8 [ 0, %entry ], [ %b1, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i1, %inner ]
  %x = phi i8 [ %b, %outer ], [ %x1, %inner ]
  %i1 = add i8 %i, 1
  %x1 = add i8 %x, %s
  %c = icmp ne i8 %i, %n
  br i1 %c, label %inner, label %latch
latch:
  call void @use(i8 %x)
  %k1 = add i8 %k, 1
  %b1 = add i8 %b, %s
  %d = icmp ne i8 %k, %m
  br i1 %d, label %outer, label %exit
exit:
  ret void
}

; The step shows only in the count of the inner loop.
; CHECK-LABEL: @step_of_inner_count(
; CHECK: [[S:%.*]] = freeze i8 %s
; CHECK: mul i8 {{.*}}[[S]]
define i8 @step_of_inner_count(i8 %s, i8 noundef %m, ptr %p) {
entry:
  br label %outer
outer:
  %k = phi i8 [ 0, %entry ], [ %k1, %latch ]
  %b = phi i8 [ 1, %entry ], [ %b1, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i1, %inner ]
  %i1 = add i8 %i, 1
  store i8 %i1, ptr %p
  %c = icmp ne i8 %i, %b
  br i1 %c, label %inner, label %latch
latch:
  %k1 = add i8 %k, 1
  %b1 = add i8 %b, %s
  %d = icmp ne i8 %k, %m
  br i1 %d, label %outer, label %exit
exit:
  ret i8 %i1
}

; CHECK-LABEL: @defined_step_of_inner_count(
; CHECK-NOT: freeze
; CHECK: mul i8 %m, %s
define i8 @defined_step_of_inner_count(i8 noundef %s, i8 noundef %m, ptr %p) {
entry:
  br label %outer
outer:
  %k = phi i8 [ 0, %entry ], [ %k1, %latch ]
  %b = phi i8 [ 1, %entry ], [ %b1, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i1, %inner ]
  %i1 = add i8 %i, 1
  store i8 %i1, ptr %p
  %c = icmp ne i8 %i, %b
  br i1 %c, label %inner, label %latch
latch:
  %k1 = add i8 %k, 1
  %b1 = add i8 %b, %s
  %d = icmp ne i8 %k, %m
  br i1 %d, label %outer, label %exit
exit:
  ret i8 %i1
}
