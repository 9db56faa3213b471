; RUN: qedopt -S -passes=loop-idiom %s | FileCheck %s
declare void @may_stop() memory(none)

; CHECK-LABEL: @fill(
; CHECK: [[SIZE:%.*]] = shl i64 %n, 2
; CHECK-NEXT: @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 [[SIZE]], i1 false)
; CHECK-NOT: store
define void @fill(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store float 0.0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @downwards(
; CHECK: [[START:%.*]] = getelementptr i8, ptr %p, i64 12
; CHECK-NEXT: (ptr align 4 [[START]], i8 -1, i64 28,
define void @downwards(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 9, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 -1, ptr %cell
  %next = add nsw i64 %i, -1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @two_fields(
; CHECK: %p, i8 0, i64 80,
; CHECK-NOT: store
define void @two_fields(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds [2 x i32], ptr %p, i64 %i
  %second = getelementptr inbounds i32, ptr %cell, i64 1
  store i32 0, ptr %second
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @rows(
; CHECK: mul i64
; CHECK-NEXT: @llvm.memset
; CHECK: loop:
; CHECK-NOT: @llvm.memset
define void @rows(ptr %p, i64 %width, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = mul i64 %i, %width
  %row = getelementptr i8, ptr %p, i64 %offset
  call void @llvm.memset.p0.i64(ptr %row, i8 1, i64 %width, i1 false)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @fields_differ(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @fields_differ(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds [2 x i32], ptr %p, i64 %i
  %second = getelementptr inbounds i32, ptr %cell, i64 1
  store i32 -1, ptr %second
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @gap(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @gap(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds [2 x i32], ptr %p, i64 %i
  %second = getelementptr inbounds i32, ptr %cell, i64 1
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @bytes_differ(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @bytes_differ(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 1, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @volatile(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store volatile i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @conditional(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @conditional(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  br i1 %c, label %then, label %latch
then:
  store i32 0, ptr %cell
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @stops(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @stops(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %cell
  call void @may_stop()
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @read_meanwhile(
; CHECK-NOT: @llvm.mem
; CHECK: store
define i32 @read_meanwhile(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %q
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %x
}

; CHECK-LABEL: @freestanding(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @freestanding(ptr %p, i64 %n) "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @copy(
; CHECK: @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 4 %q,
; CHECK-NOT: load
define void @copy(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @may_overlap(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @reads_ahead(
; CHECK: @llvm.memmove
; CHECK-NOT: store
define void @reads_ahead(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  %from = getelementptr inbounds i32, ptr %cell, i64 1
  %x = load i32, ptr %from
  store i32 %x, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @reads_behind(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @reads_behind(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  %from = getelementptr inbounds i32, ptr %cell, i64 -1
  %x = load i32, ptr %from
  store i32 %x, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @moved_value_is_used(
; CHECK-NOT: @llvm.mem
; CHECK: store
define i32 @moved_value_is_used(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  %from = getelementptr inbounds i32, ptr %cell, i64 1
  %x = load i32, ptr %from
  store i32 %x, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %x
}
