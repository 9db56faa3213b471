; What may not run on a path where it did not before.
; RUN: qedopt -S -passes=simplifycfg %s | FileCheck %s

@g = global [16 x i8] zeroinitializer

declare fastcc i8 @pure(i8) speculatable memory(none) nounwind willreturn
declare dereferenceable(1) ptr @same(ptr) speculatable memory(none) nounwind willreturn

; CHECK-LABEL: @indices_go_forward(
; CHECK: select
define i8 @indices_go_forward(i1 %c, ptr dereferenceable(8) %p) {
entry:
  %q = getelementptr inbounds [4 x i8], ptr %p, i64 1, i64 3
  br i1 %c, label %then, label %join
then:
  %v = load i8, ptr %q
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @indices_leave_and_return(
; CHECK: phi
define i8 @indices_leave_and_return(i1 %c, ptr dereferenceable(8) %p) {
entry:
  %q = getelementptr inbounds [4 x i8], ptr %p, i64 100, i64 -400
  br i1 %c, label %then, label %join
then:
  %v = load i8, ptr %q
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @index_wraps_round(
; CHECK: phi
define i8 @index_wraps_round(i1 %c, ptr dereferenceable(8) %p) {
entry:
  %q = getelementptr inbounds i32, ptr %p, i64 4611686018427387904
  br i1 %c, label %then, label %join
then:
  %v = load i8, ptr %q
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @constant_goes_forward(
; CHECK: select
define i8 @constant_goes_forward(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = load i8, ptr getelementptr inbounds (i8, ptr @g, i64 15)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @constant_leaves_and_returns(
; CHECK: phi
define i8 @constant_leaves_and_returns(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = load i8, ptr getelementptr (i8, ptr getelementptr inbounds (i8, ptr @g, i64 100), i64 -99)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @constant_outside_its_range(
; CHECK: phi
define i8 @constant_outside_its_range(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = load i8, ptr getelementptr inrange(1, 4) (i8, ptr @g, i64 4)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @same_convention(
; CHECK: select
define i8 @same_convention(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call fastcc i8 @pure(i8 1)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @other_convention(
; CHECK: phi
define i8 @other_convention(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i8 @pure(i8 1)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @result_declared_dereferenceable(
; CHECK: phi
define ptr @result_declared_dereferenceable(i1 %c, ptr %u) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call ptr @same(ptr %u)
  br label %join
join:
  %r = phi ptr [ null, %entry ], [ %v, %then ]
  ret ptr %r
}

; CHECK-LABEL: @product_may_overflow(
; CHECK: phi
define i8 @product_may_overflow(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i8 @llvm.smul.fix.i8(i8 %x, i8 %y, i32 1)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}

; CHECK-LABEL: @product_saturates(
; CHECK: select
define i8 @product_saturates(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = call i8 @llvm.smul.fix.sat.i8(i8 %x, i8 %y, i32 1)
  br label %join
join:
  %r = phi i8 [ 0, %entry ], [ %v, %then ]
  ret i8 %r
}
