; RUN: qedopt -disable-output -passes='print<scalar-evolution>' %s 2>&1 | FileCheck %s

declare void @may_exit()

; CHECK-LABEL: Classifying expressions for: @unguarded{{$}}
; CHECK: Loop %loop: backedge-taken count is (-1 + (1 smax %n))
; CHECK: constant max backedge-taken count is i32 2147483646
define void @unguarded(i32 %n) {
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

; CHECK-LABEL: Classifying expressions for: @guarded{{$}}
; CHECK: Loop %loop: backedge-taken count is (-1 + %n)
define void @guarded(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @bounded_by_guard{{$}}
; CHECK: constant max backedge-taken count is i32 98
define void @bounded_by_guard(i32 %n) {
entry:
  %enter = icmp ult i32 %n, 100
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @stride_may_jump_the_bound{{$}}
; CHECK: Loop %loop: Unpredictable backedge-taken count.
define void @stride_may_jump_the_bound(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @stride_with_nsw{{$}}
; CHECK: Loop %loop: backedge-taken count is ((-1 + %n) /u 3)
define void @stride_with_nsw(i32 %n) {
entry:
  %enter = icmp sgt i32 %n, 0
  br i1 %enter, label %loop, label %skip
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 3
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
skip:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @bound_may_be_the_maximum{{$}}
; CHECK: Loop %loop: Unpredictable backedge-taken count.
define void @bound_may_be_the_maximum(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @bound_of_a_finite_loop{{$}}
; CHECK: Loop %loop: backedge-taken count is (-1 + (1 smax (1 + %n)))
define void @bound_of_a_finite_loop(i32 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @finite_but_may_exit{{$}}
; CHECK: Loop %loop: Unpredictable backedge-taken count.
define void @finite_but_may_exit(i32 %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @may_exit()
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @odd_stride{{$}}
; CHECK: Loop %loop: backedge-taken count is i8 -86
define void @odd_stride(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 3
  %more = icmp ne i8 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @even_stride_misses{{$}}
; CHECK: Loop %loop: Unpredictable backedge-taken count.
define void @even_stride_misses(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %more = icmp ne i8 %next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The distance, rounded up, does not fit the type.
; CHECK-LABEL: Classifying expressions for: @large_step_down{{$}}
; CHECK: Loop %loop: backedge-taken count is i8 2
define void @large_step_down(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 125, %entry ], [ %next, %loop ]
  %next = add i8 %i, -126
  %more = icmp sgt i8 %i, -40
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @pointers{{$}}
; CHECK: {%p,+,4}<nuw><%loop>
; CHECK: Loop %loop: backedge-taken count is ((-4 + (-1 * (ptrtoint ptr %p to i64)) + (ptrtoint ptr %end to i64)) /u 4)
define void @pointers(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %i = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i32, ptr %i, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @squares{{$}}
; CHECK: {0,+,1,+,2}<%loop>
; CHECK: Loop %loop: backedge-taken count is i32 8
define void @squares(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %square, 50
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @powers{{$}}
; CHECK: Loop %loop: backedge-taken count is i32 4
define void @powers(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = mul i32 %i, 3
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @shifted_out{{$}}
; CHECK: Loop %loop: Unpredictable backedge-taken count.
; CHECK: constant max backedge-taken count is i32 32
define void @shifted_out(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = lshr i32 %i, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: Classifying expressions for: @two_exits{{$}}
; CHECK: <multiple exits> backedge-taken count is (%n umin_seq %m)
; CHECK: exit count for loop: %n
define void @two_exits(i32 %n, i32 %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %early = icmp eq i32 %i, %n
  br i1 %early, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %m
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; %i and %j share one recurrence, so the nsw of %j counts only for what is computed from %j.
; CHECK-LABEL: Classifying expressions for: @poison_that_nothing_uses{{$}}
; CHECK: -->  {0,+,1}<%loop>
; CHECK: -->  (sext i8 {0,+,1}<%loop> to i32)
; CHECK: -->  {0,+,1}<%loop>
define void @poison_that_nothing_uses(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 0, %entry ], [ %j.next, %loop ]
  %wide.i = sext i8 %i to i32
  %wide.j = sext i8 %j to i32
  %j.next = add nsw i8 %j, 1
  %next = add i8 %i, 1
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
