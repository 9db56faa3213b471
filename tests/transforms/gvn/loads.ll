; RUN: qedopt -S -passes=gvn %s | FileCheck %s
declare void @anything()
declare void @may_throw() memory(none)

; CHECK-LABEL: @both_arms(
; CHECK: [[V:%.*]] = phi i32 [ {{[12]}}, %{{.*}} ], [ {{[12]}}, %{{.*}} ]
; CHECK: ret i32 [[V]]
define i32 @both_arms(ptr %p, ptr %q, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %q
  br label %join
join:
  %at = phi ptr [ %p, %left ], [ %q, %right ]
  %v = load i32, ptr %at
  ret i32 %v
}

; CHECK-LABEL: @carried_round_a_loop(
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load
; CHECK: ret void
define void @carried_round_a_loop(ptr %p, i64 %n) {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %v = load i32, ptr %at
  %next = add i64 %i, 1
  %after = getelementptr i32, ptr %p, i64 %next
  %w = mul i32 %v, 3
  store i32 %w, ptr %after
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @load_may_not_run(
; CHECK: join:
; CHECK: %v = load i32, ptr %p
define i32 @load_may_not_run(ptr %p, i1 %c) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  call void @anything()
  br label %join
join:
  call void @may_throw()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @part_of_a_store(
; CHECK: [[HIGH:%.*]] = lshr i32 %x, 16
; CHECK: [[V:%.*]] = trunc i32 [[HIGH]] to i16
; CHECK: ret i16 [[V]]
define i16 @part_of_a_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %at = getelementptr i8, ptr %p, i64 2
  %v = load i16, ptr %at
  ret i16 %v
}

; A poison byte in the upper half would spoil all of %wide.
; CHECK-LABEL: @part_of_a_load(
; CHECK: %v = load i16
define i16 @part_of_a_load(ptr %p, ptr noalias %out) {
  %wide = load i32, ptr %p
  store i32 %wide, ptr %out
  %v = load i16, ptr %p
  ret i16 %v
}

; CHECK-LABEL: @integer_is_no_pointer(
; CHECK: %v = load ptr
define ptr @integer_is_no_pointer(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %v = load ptr, ptr %p
  ret ptr %v
}

; CHECK-LABEL: @from_a_fill(
; CHECK: ret i16 771
define i16 @from_a_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 3, i64 9, i1 false)
  %at = getelementptr i8, ptr %p, i64 7
  %v = load i16, ptr %at
  ret i16 %v
}

; CHECK-LABEL: @equal_integers(
; CHECK: ret i32 8
; CHECK: ret i32 %x
define i32 @equal_integers(i32 %x) {
  %c = icmp eq i32 %x, 7
  br i1 %c, label %yes, label %no
yes:
  %r = add i32 %x, 1
  ret i32 %r
no:
  ret i32 %x
}

; Neither the provenance of a pointer nor the sign of a zero follows from equality.
; CHECK-LABEL: @equal_but_not_the_same(
; CHECK: store float %x, ptr %q
define void @equal_but_not_the_same(ptr %p, ptr %q, float %x) {
  %c = icmp eq ptr %p, %q
  %d = fcmp oeq float %x, 0.0
  %both = and i1 %c, %d
  br i1 %both, label %yes, label %no
yes:
  store float %x, ptr %q
  ret void
no:
  ret void
}
