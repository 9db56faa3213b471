; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare void @use(i32)
declare i1 @more()

; CHECK-LABEL: @common_operation(
; CHECK: phi i32 [ %x, %a ], [ %y, %b ]
; CHECK-NEXT: mul i32
; CHECK-NEXT: ret i32
define i32 @common_operation(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %a, label %b
a:
  %u = mul nsw i32 %x, 3
  br label %join
b:
  %v = mul i32 %y, 3
  br label %join
join:
  %r = phi i32 [%u, %a], [%v, %b]
  ret i32 %r
}

; CHECK-LABEL: @operation_into_arms(
; CHECK: a:
; CHECK-NEXT: add i32 %x, 1
; CHECK: phi i32 [ 6, %entry ]
; CHECK-NEXT: ret i32
define i32 @operation_into_arms(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %r = phi i32 [5, %entry], [%x, %a]
  %s = add i32 %r, 1
  ret i32 %s
}

; CHECK-LABEL: @division_stays_behind_the_call(
; CHECK: call i1 @more()
; CHECK-NEXT: udiv i32 10, %r
define i32 @division_stays_behind_the_call(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %r = phi i32 [5, %entry], [%x, %a]
  call i1 @more()
  %s = udiv i32 10, %r
  ret i32 %s
}

; CHECK-LABEL: @mirrors_the_condition(
; CHECK: ret i1 %c
define i1 @mirrors_the_condition(i1 %c) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %r = phi i1 [false, %entry], [true, %a]
  ret i1 %r
}

; CHECK-LABEL: @counter_that_nobody_reads(
; CHECK-NOT: phi
; CHECK: ret void
define void @counter_that_nobody_reads() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @branch_on_not(
; CHECK-NEXT: br i1 %c, label %b, label %a, !prof [[SWAPPED:![0-9]+]]
define void @branch_on_not(i1 %c) {
  %n = xor i1 %c, true
  br i1 %n, label %a, label %b, !prof !{!"branch_weights", i32 1, i32 9}
a:
  call void @use(i32 1)
  ret void
b:
  ret void
}

; CHECK-LABEL: @edge_never_taken(
; CHECK-NOT: @use
; CHECK: ret i32 2
define i32 @edge_never_taken(i32 %x) {
entry:
  %c = icmp ult i32 %x, 0
  br i1 %c, label %a, label %join
a:
  call void @use(i32 %x)
  br label %join
join:
  %r = phi i32 [2, %entry], [%x, %a]
  ret i32 %r
}

; CHECK-LABEL: @switch_on_a_sum(
; CHECK-NEXT: switch i8 %x
; CHECK-NEXT: i8 2, label %a
define void @switch_on_a_sum(i8 %x) {
  %wide = zext i8 %x to i32
  %sum = add i32 %wide, 5
  switch i32 %sum, label %b [i32 7, label %a]
a:
  call void @use(i32 1)
  ret void
b:
  ret void
}

; CHECK-LABEL: @switch_on_a_flag(
; CHECK: switch i1 %c, label %b
; CHECK-NEXT: i1 true, label %a
define void @switch_on_a_flag(i1 %c) {
entry:
  br i1 %c, label %early, label %join
early:
  br label %join
join:
  %flag = phi i32 [1, %early], [0, %entry]
  switch i32 %flag, label %b [i32 1, label %a]
a:
  call void @use(i32 1)
  ret void
b:
  ret void
}

; CHECK-LABEL: @before_unreachable(
; CHECK-NEXT: call void @use
; CHECK-NEXT: unreachable
define void @before_unreachable(ptr %p) {
  call void @use(i32 1)
  store i32 1, ptr %p
  unreachable
}

; CHECK-LABEL: @load_does_not_sink_past_a_store(
; CHECK-NEXT: load i32
; CHECK-NEXT: store i32
; CHECK-NEXT: br i1
; CHECK: a:
; CHECK-NEXT: mul i32
define i32 @load_does_not_sink_past_a_store(ptr %p, ptr %q, i1 %c) {
  %v = load i32, ptr %p
  %w = mul i32 %v, 3
  store i32 1, ptr %q
  br i1 %c, label %a, label %b
a:
  ret i32 %w
b:
  ret i32 0
}

; CHECK-LABEL: @freeze_moves_up(
; CHECK-NEXT: freeze i32 %x
; CHECK-NEXT: add i32
; CHECK-NEXT: ret i32
define i32 @freeze_moves_up(i32 %x) {
  %sum = add nsw i32 %x, 1
  %f = freeze i32 %sum
  ret i32 %f
}

; CHECK-LABEL: @each_fact_once(
; CHECK-NEXT: @llvm.assume(i1 %a)
; CHECK-NEXT: @llvm.assume(i1 %b)
; CHECK-NEXT: ret void
define void @each_fact_once(i1 %a, i1 %b) {
  %both = and i1 %a, %b
  call void @llvm.assume(i1 %both)
  call void @llvm.assume(i1 %b)
  ret void
}

; CHECK: [[SWAPPED]] = !{!"branch_weights", i32 9, i32 1}
